"""What the page says, in Romanian and English."""

from rored.formats.page import Language

_WORDS = {
    "title": ("RoRED: fapte din text românesc", "RoRED: facts from Romanian text"),
    "lead": (
        "Lipește un text și vezi cine, ce și unde: numele din el și legăturile dintre ele.",
        "Paste a text and see who, what and where: the names in it and the links between them.",
    ),
    "facts_tab": ("Extrage fapte", "Extract facts"),
    "text": ("Text în limba română", "Romanian text"),
    "limits": (
        "Cel mult {characters} de caractere, sau un fișier TXT, CSV, JSONL ori Parquet de cel mult {megabytes} MB.",
        "Up to {characters} characters, or a TXT, CSV, JSONL or Parquet file of up to {megabytes} MB.",
    ),
    "extract": ("Extrage", "Extract"),
    "upload": ("Încarcă fișier", "Upload a file"),
    "examples": ("Exemple", "Examples"),
    "example_names": ("Biografie|Știre|Geografie|Film|Negație", "Biography|News|Geography|Film|Denial"),
    "threshold": ("Scor minim", "Least score"),
    "relations": ("Doar aceste relații", "Only these relations"),
    "format": ("Format", "Format"),
    "download": ("Descarcă", "Download"),
    "jsonl": ("JSONL: entități și fapte", "JSONL: entities and facts"),
    "table": ("Tabel ca text", "Table as text"),
    "csv": ("CSV: toate mențiunile", "CSV: every statement"),
    "facts": ("JSONL: fapte distincte", "JSONL: distinct facts"),
    "facts-csv": ("CSV: fapte distincte", "CSV: distinct facts"),
    "turtle": ("Turtle (RDF)", "Turtle (RDF)"),
    "graphml": ("GraphML", "GraphML"),
    "html": ("Pagină HTML", "HTML page"),
    "empty": ("Scrie un text sau încarcă un fișier.", "Type a text or upload a file."),
    "too_long": (
        "Textul are peste {characters} de caractere. Pentru texte mai lungi există comanda rored extract.",
        "The text has more than {characters} characters. The command rored extract reads longer ones.",
    ),
    "too_large": ("Fișierul are peste {megabytes} MB.", "The file is larger than {megabytes} MB."),
    "too_many": ("Fișierul are peste {rows} de rânduri.", "The file has more than {rows} rows."),
    "unreadable": ("Fișierul nu poate fi citit: {cause}", "The file cannot be read: {cause}"),
    "pair_tab": ("O pereche", "One pair"),
    "pair_lead": (
        "Alege două nume dintr-o propoziție și vezi ce relație le leagă, de la subiect la obiect.",
        "Choose two names in a sentence and see which relation links them, from head to tail.",
    ),
    "sentence": ("Propoziție", "Sentence"),
    "head": ("Subiect", "Head"),
    "tail": ("Obiect", "Tail"),
    "classify": ("Arată relațiile", "Show the relations"),
    "no_pair": ("Scrie o propoziție, subiectul și obiectul.", "Type a sentence, a head and a tail."),
    "not_found": ("„{name}” nu apare în propoziție.", "“{name}” is not in the sentence."),
    "overlap": ("Subiectul și obiectul se suprapun.", "The head and the tail overlap."),
    "long_sentence": (
        "Propoziția are peste {sentence} de caractere.",
        "The sentence has more than {sentence} characters.",
    ),
    "dataset_tab": ("Setul de date", "Dataset"),
    "relation": ("Relație", "Relation"),
    "source": ("Sursă", "Source"),
    "split": ("Partiție", "Split"),
    "page": ("Pagina", "Page"),
    "all": ("toate", "all"),
    "rows": ("Exemple: {count}. Pagina {page} din {pages}.", "Examples: {count}. Page {page} of {pages}."),
}

EXAMPLES = (
    "Ion Creangă s-a născut la Humulești pe 1 martie 1837. Creangă a scris „Amintiri din copilărie” și a murit la "
    "Iași. Societatea Junimea a fost fondată de Titu Maiorescu la Iași.",
    "Compania Dacia, cu sediul la Mioveni, este deținută de Renault. Mioveni se află în județul Argeș. "
    "Dacia a fost înființată în 1966.",
    "Oltul se varsă în Dunăre. București este capitala României, iar România se învecinează cu Bulgaria.",
    "Filmul „Moromeții” a fost regizat de Stere Gulea. Victor Rebengiuc joacă în „Moromeții”.",
    "Mihai Eminescu nu s-a născut la Cluj. Mihai Eminescu a murit la București.",
)
PAIR_EXAMPLE = ("George Enescu a studiat la Conservatorul din Viena.", "George Enescu", "Conservatorul din Viena")


def say(key: str, language: Language, **values: object) -> str:
    """Numbers are grouped as each language does it."""
    separator = "." if language == "ro" else ","
    shown = {
        name: f"{value:,}".replace(",", separator) if isinstance(value, int) else value
        for name, value in values.items()
    }
    return _WORDS[key][language == "en"].format(**shown)
