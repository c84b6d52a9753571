<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="ro">
<siteinfo><sitename>Sample</sitename><dbname>rowiki</dbname><case>first-letter</case><namespaces><namespace key="0" /><namespace key="6">Fișier</namespace><namespace key="10">Format</namespace><namespace key="14">Categorie</namespace></namespaces></siteinfo>
<page><title>Mihai Eminescu</title><ns>0</ns><id>1</id><revision><id>1</id><text xml:space="preserve">{{Infocaseta Scriitor|nume=Mihai Eminescu}}
'''Mihai Eminescu''' s-a născut la [[Botoșani]] și a studiat la [[Viena]] și la [[Berlin]].&lt;ref&gt;Datele sunt cele din registrul de botez.&lt;/ref&gt; La Iași i-a cunoscut pe [[Ion Creangă]] și pe Vasile Pogor.

== Opera ==
Mihai Eminescu a scris poemul ''[[Luceafărul]]'', pe care Titu Maiorescu l-a citit în fața prietenilor.

[[Categorie:Poeți români]]</text></revision></page>
<page><title>Ion Creangă</title><ns>0</ns><id>2</id><revision><id>2</id><text xml:space="preserve">'''Ion Creangă''' s-a născut la [[Humulești]] și a mers la școală la Broșteni și la Fălticeni.

Cartea cea mai cunoscută a lui Ion Creangă este ''[[Amintiri din copilărie]]'', tradusă și la Paris, și la Londra.</text></revision></page>
<page><title>George Enescu</title><ns>0</ns><id>3</id><revision><id>3</id><text xml:space="preserve">[[Fișier:Enescu.jpg|thumb|Enescu la [[Paris]]]]
'''George Enescu''' s-a născut la [[Liveni]] și i-a avut ca profesori pe Jules Massenet și pe Gabriel Fauré. George Enescu a compus opera ''[[Oedip]]'' între turneele din Franța și din America.

În 1937, George Enescu s-a căsătorit cu [[Maria Cantacuzino]], pe care o cunoscuse la Sinaia.</text></revision></page>
<page><title>Constantin Brâncuși</title><ns>0</ns><id>4</id><revision><id>4</id><text xml:space="preserve">'''Constantin Brâncuși''' s-a născut la [[Hobița]], a învățat la [[Craiova]] și a plecat apoi la [[Paris]].

Constantin Brâncuși a creat ''[[Coloana Infinitului]]'' după o călătorie în India.</text></revision></page>
<page><title>Nadia Comăneci</title><ns>0</ns><id>5</id><revision><id>5</id><text xml:space="preserve">'''Nadia Comăneci''' s-a născut la [[Onești]] și a câștigat medalii de aur la Montréal și la Moscova. Nadia Comăneci s-a căsătorit cu gimnastul [[Bart Conner]] în 1996, la [[București]].</text></revision></page>
<page><title>Liviu Rebreanu</title><ns>0</ns><id>6</id><revision><id>6</id><text xml:space="preserve">'''Liviu Rebreanu''' s-a născut la [[Târlișua]] și a urmat școli militare la Sopron și la [[Budapesta]]. Liviu Rebreanu a scris romanul ''[[Pădurea spânzuraților]]'', lăudat de Eugen Lovinescu.</text></revision></page>
<page><title>Ana Aslan</title><ns>0</ns><id>7</id><revision><id>7</id><text xml:space="preserve">'''Ana Aslan''' s-a născut la [[Brăila]] și a lucrat ca medic la [[Timișoara]] și la [[București]].</text></revision></page>
<page><title>Ferdinand I</title><ns>0</ns><id>8</id><revision><id>8</id><text xml:space="preserve">Regele '''Ferdinand I''' s-a căsătorit cu [[Regina Maria|Maria]] în 1893, iar cei doi au locuit la Cotroceni și la Sinaia.</text></revision></page>
<page><title>Sibiu</title><ns>0</ns><id>9</id><revision><id>9</id><text xml:space="preserve">'''Sibiu''' este un municipiu din [[județul Sibiu]], legat prin șosea de [[Brașov]] și de Alba Iulia.

Sibiul este unul dintre cele mai vizitate orașe din [[România]], alături de [[Sighișoara]].

* [[Sibiu]], [[România]]</text></revision></page>
<page><title>Sighișoara</title><ns>0</ns><id>10</id><revision><id>10</id><text xml:space="preserve">'''Sighișoara''' este un oraș din [[județul Mureș]], pe drumul dintre [[Brașov]] și Târgu Mureș.</text></revision></page>
<page><title>Sinaia</title><ns>0</ns><id>11</id><revision><id>11</id><text xml:space="preserve">'''Sinaia''' este o stațiune din [[Prahova|județul Prahova]], în care opresc trenurile dintre Ploiești și [[Brașov]].</text></revision></page>
<page><title>Sulina</title><ns>0</ns><id>12</id><revision><id>12</id><text xml:space="preserve">'''Sulina''' este un port din [[județul Tulcea]], unde soseau odinioară corăbii din Grecia și din Turcia.</text></revision></page>
<page><title>Timișoara</title><ns>0</ns><id>13</id><revision><id>13</id><text xml:space="preserve">'''Timișoara''' este un oraș din vestul [[România|României]], mai aproape de Belgrad decât de [[București]].</text></revision></page>
<page><title>Cluj-Napoca</title><ns>0</ns><id>14</id><revision><id>14</id><text xml:space="preserve">'''Cluj-Napoca''' se află în [[județul Cluj]] și are zboruri spre Londra și Milano. Cluj-Napoca este un mare centru universitar din [[România]], la fel ca Iași și Timișoara.</text></revision></page>
<page><title>Pécs</title><ns>0</ns><id>15</id><revision><id>15</id><text xml:space="preserve">'''Pécs''' este un oraș din sudul [[Ungaria|Ungariei]], cu legături feroviare spre [[Budapesta]].</text></revision></page>
<page><title>Lyon</title><ns>0</ns><id>16</id><revision><id>16</id><text xml:space="preserve">'''Lyon''' este un oraș din [[Franța]], la două ore de mers cu trenul de [[Paris]] și de Marsilia.</text></revision></page>
<page><title>Dunărea</title><ns>0</ns><id>17</id><revision><id>17</id><text xml:space="preserve">'''Dunărea''' trece prin [[Viena]] și prin [[Budapesta]] și se varsă în [[Marea Neagră]].

[[Podul Prieteniei]] traversează Dunărea între Giurgiu și Ruse. [[Podul Anghel Saligny]] trece peste Dunărea navigabilă și a fost inaugurat de Carol I.</text></revision></page>
<page><title>Olt</title><ns>0</ns><id>18</id><revision><id>18</id><text xml:space="preserve">Râul '''Olt''' trece pe lângă Făgăraș și Slatina și se varsă în [[Dunăre]].</text></revision></page>
<page><title>Siret</title><ns>0</ns><id>19</id><revision><id>19</id><text xml:space="preserve">Râul '''Siret''' trece pe lângă Pașcani și Roman înainte de a se vărsa în [[Dunărea|Dunăre]].</text></revision></page>
<page><title>Mureș</title><ns>0</ns><id>20</id><revision><id>20</id><text xml:space="preserve">Râul '''Mureș''' curge prin Deva și Arad și se varsă în [[Tisa]].</text></revision></page>
<page><title>Banca Transilvania</title><ns>0</ns><id>21</id><revision><id>21</id><text xml:space="preserve">'''Banca Transilvania''' are sediul central la [[Cluj-Napoca]] și agenții la [[Brașov]] și la [[Craiova]].</text></revision></page>
<page><title>Romgaz</title><ns>0</ns><id>22</id><revision><id>22</id><text xml:space="preserve">Compania '''Romgaz''' are sediul la [[Mediaș]] și este listată la București și la Londra.</text></revision></page>
<page><title>Reconstituirea</title><ns>0</ns><id>23</id><revision><id>23</id><text xml:space="preserve">'''''Reconstituirea''''' este un film regizat de [[Lucian Pintilie]], cu George Constantin și Vladimir Găitan.</text></revision></page>
<page><title>Sieranevada</title><ns>0</ns><id>24</id><revision><id>24</id><text xml:space="preserve">'''''Sieranevada''''' este un film regizat de [[Cristi Puiu]] și prezentat la Cannes și la Toronto.</text></revision></page>
<page><title>Brașov</title><ns>0</ns><id>25</id><revision><id>25</id><text xml:space="preserve">'''Brașov''' este un oraș din centrul [[România|României]], la nord de Predeal și de [[Sinaia]].</text></revision></page>
<page><title>Dunăre</title><ns>0</ns><id>26</id><redirect title="Dunărea" /><revision><id>26</id><text xml:space="preserve">#REDIRECT [[Dunărea]]</text></revision></page>
<page><title>Prahova</title><ns>0</ns><id>27</id><redirect title="Județul Prahova" /><revision><id>27</id><text xml:space="preserve">#REDIRECT [[Județul Prahova]]</text></revision></page>
<page><title>Botoșani</title><ns>0</ns><id>28</id><revision><id>28</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Viena</title><ns>0</ns><id>29</id><revision><id>29</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Berlin</title><ns>0</ns><id>30</id><revision><id>30</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Luceafărul</title><ns>0</ns><id>31</id><revision><id>31</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Humulești</title><ns>0</ns><id>32</id><revision><id>32</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Amintiri din copilărie</title><ns>0</ns><id>33</id><revision><id>33</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Paris</title><ns>0</ns><id>34</id><revision><id>34</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Liveni</title><ns>0</ns><id>35</id><revision><id>35</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Oedip</title><ns>0</ns><id>36</id><revision><id>36</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Maria Cantacuzino</title><ns>0</ns><id>37</id><revision><id>37</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Hobița</title><ns>0</ns><id>38</id><revision><id>38</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Craiova</title><ns>0</ns><id>39</id><revision><id>39</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Coloana Infinitului</title><ns>0</ns><id>40</id><revision><id>40</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Onești</title><ns>0</ns><id>41</id><revision><id>41</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Bart Conner</title><ns>0</ns><id>42</id><revision><id>42</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>București</title><ns>0</ns><id>43</id><revision><id>43</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Târlișua</title><ns>0</ns><id>44</id><revision><id>44</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Budapesta</title><ns>0</ns><id>45</id><revision><id>45</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Pădurea spânzuraților</title><ns>0</ns><id>46</id><revision><id>46</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Brăila</title><ns>0</ns><id>47</id><revision><id>47</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Regina Maria</title><ns>0</ns><id>48</id><revision><id>48</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Județul Sibiu</title><ns>0</ns><id>49</id><revision><id>49</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>România</title><ns>0</ns><id>50</id><revision><id>50</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Județul Mureș</title><ns>0</ns><id>51</id><revision><id>51</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Județul Tulcea</title><ns>0</ns><id>52</id><revision><id>52</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Județul Cluj</title><ns>0</ns><id>53</id><revision><id>53</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Ungaria</title><ns>0</ns><id>54</id><revision><id>54</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Franța</title><ns>0</ns><id>55</id><revision><id>55</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Marea Neagră</title><ns>0</ns><id>56</id><revision><id>56</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Podul Prieteniei</title><ns>0</ns><id>57</id><revision><id>57</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Podul Anghel Saligny</title><ns>0</ns><id>58</id><revision><id>58</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Tisa</title><ns>0</ns><id>59</id><revision><id>59</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Mediaș</title><ns>0</ns><id>60</id><revision><id>60</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Lucian Pintilie</title><ns>0</ns><id>61</id><revision><id>61</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Cristi Puiu</title><ns>0</ns><id>62</id><revision><id>62</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
<page><title>Județul Prahova</title><ns>0</ns><id>63</id><revision><id>63</id><text xml:space="preserve">{{Ciot}}</text></revision></page>
</mediawiki>
