"""Fills a card's template. Labels and names come from users' data, so every value is escaped."""

import re

from huggingface_hub import CardData
from huggingface_hub.repocard import RepoCard
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rored_hub.tables import Table

CARD_FILE = "README.md"
LOCATION = "path/to/this/folder"
"""Stands in a card's snippets until `locate` puts the repository's id there."""

NO_NAMESPACE = "NAMESPACE"
"""Stands for one where nothing is uploaded."""

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def render_card(template: str, metadata: CardData, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("rored_hub.cards"),
        finalize=_escaped,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"table": _table, "thousands": "{:,}".format, "percent": "{:.0%}".format}
    body = environment.get_template(template).render(location=LOCATION, **values)
    return str(RepoCard(f"---\n{metadata.to_yaml()}\n---\n\n{body}"))


def locate(card: str, repo_id: str) -> str:
    return card.replace(LOCATION, repo_id)


def _escaped(value: object) -> str:
    return value if isinstance(value, Markup) else _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))


def _table(table: Table) -> Markup:
    header, *rows = (list(map(_escaped, row)) for row in (table.columns, *table.cells))
    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return Markup("\n\n".join(filter(None, (f"**{_escaped(table.title)}**", lines, _escaped(table.note)))))
