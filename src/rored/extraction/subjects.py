"""Romanian drops its subjects: in "Ana Pop este pictoriță. S-a născut la Sibiu." the second fact is hers too.

A subject may also follow its verb ("A murit tatăl ei"), so only openings that leave no room for one are trusted.
"""

import re

from rored.extraction.reader import Mention
from rored.text.normalize import strip_diacritics
from rored.text.spans import Span


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(strip_diacritics(source).replace("\n", ""), re.IGNORECASE)


_PREPOSITION = r"(?:ca|către|cu|de|despre|din|după|în|într|între|la|lângă|până|pe|pentru|prin|spre|timp de)\b"
_ADVERB = r"(?:apoi|ulterior|în prezent|astăzi|acum)"
_TIME = rf"(?:(?:în|din|până în|între|după|începând cu|la|pe) [^,]{{0,28}}?\d{{4}}(?:\W\d{{4}})?,? |{_ADVERB},? )"
_PERSON_DOES = rf"""(?:s-a (?:născut|căsătorit|mutat|stabilit|stins|înscris|transferat)
|lucrează|locuiește|trăiește|joacă
|a (?:murit|decedat|lucrat|jucat|locuit|trăit|activat|debutat|luptat|participat|evoluat))(?: {_ADVERB})? {_PREPOSITION}
|a (?:studiat|absolvit|predat|fondat|înființat|scris|compus|regizat|primit|câștigat|condus|publicat|obținut|antrenat)\b
|a urmat (?:curs|studi|liceu|școal|facultat)|(?:conduce|studiază|predă)\b
|(?:este|era|a fost|a devenit) (?:căsătorit|membr|autor|fiul|fiica|absolvent|profesor|profesoar|ales|aleas|numit|primar
|ministr|președint|director|deputat|senator|antrenor|decorat|distins|laureat|fondator)"""
_THING_IS = rf"""(?:se află|se varsă|se învecinează|are sediul|face parte|(?:este|e) (?:situat|așezat|amplasat)ă?
|a fost (?:înființat|fondat|construit|inaugurat|lansat|publicat|regizat|scris)ă?) {_PREPOSITION}"""
_OPENINGS = {
    kind: _pattern(rf"{_TIME}?(?P<pronoun>el |ea |)(?={verbs})")
    for kind, verbs in {"PER": _PERSON_DOES, "ORG": _THING_IS, "LOC": _THING_IS, "WORK": _THING_IS}.items()
}
_BEFORE_SUBJECT = _pattern(rf"""(?:(?!{_PREPOSITION}|lui )(?P<noun>[^\W\d]+) )?[„"«]?""")  # "Poetul ", "Comuna "
_GENITIVE = _pattern(r"\w+(?:ei|ii|lui|lor)\b")
_AFTER_SUBJECT = _pattern(r"""[”"»]?(?: \([^()]*\))?(?:, [^,]{1,80},)? (?:este|e|era|a|s-a|se|are|\w+(?:ează|ește)) """)
_RELATIVE = _pattern(
    r"(?<!este )(?<!era )\b(?:tată|mam[aă]|fiu|fiic[aă]|copil|soț|soți[ae]|frate|sor[aă]|băiat|fat[aă])(?:u?l|le)?\b"
)
_OBJECT_MARK = re.compile(r"(?:\b(?:cu|de|din|la|lui|pe|pentru|despre|catre|si)(?: [a-z]+)?|,) \Z")


def sole_subject(text: str, mentions: list[Mention]) -> Mention | None:
    """The name that opens the sentence as its subject, unless someone else in it could be meant next."""
    named = [mention for mention in mentions if mention.type in _OPENINGS]
    if not named or any(mention.type == "PER" for mention in named[1:]):
        return None
    if _RELATIVE.search(plain := strip_diacritics(text)):
        return None
    start, end = named[0].span
    before = _BEFORE_SUBJECT.fullmatch(plain, 0, start)
    owns_the_noun = before and before["noun"] and _GENITIVE.match(plain, start)
    return named[0] if before and not owns_the_noun and _AFTER_SUBJECT.match(plain, end) else None


def subject_gap(text: str, kind: str) -> Span | None:
    """Where a subject of that type fits before the verb: an empty stretch, or a pronoun."""
    plain = strip_diacritics(text)
    opening = _OPENINGS[kind].match(plain)
    return (
        Span(*opening.span("pronoun")) if opening and len(plain) == len(text) and not _RELATIVE.search(plain) else None
    )


def may_lack_subject(text: str) -> bool:
    return any(subject_gap(text[:120], kind) for kind in ("PER", "LOC"))


def has_own_subject(text: str, mentions: list[Mention]) -> bool:
    """A person who is an object has a preposition; one without may be the subject: "A murit la Iași Ion Pop"."""
    people, plain = (mention.span.start for mention in mentions if mention.type == "PER"), strip_diacritics(text)
    return any(not _OBJECT_MARK.search(plain, max(0, start - 40), start) for start in people)
