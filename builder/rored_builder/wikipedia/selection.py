"""The paragraphs that can hold a fact. Only they are worth cleaning and cutting into sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

from rored.progress import track
from rored_builder.runner import Table
from rored_builder.wikipedia.facts import Fact, FactIndex
from rored_builder.wikipedia.inline import linked_titles
from rored_builder.wikipedia.subject import may_name
from rored_builder.wikipedia.tables import whole_rows
from rored_builder.wikipedia.titles import disambiguation_pages


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Wikitext with all that a worker needs to know of it, so that only one process holds the indexes."""

    wikitext: str
    title: str
    revision: int
    disambiguation: bool
    qids: dict[str, int]
    """The item of each title that it links to, and of its own page where that counts as a mention."""
    facts: list[Fact]

    @property
    def origin(self) -> str:
        return f"{self.title}, revision {self.revision}"


def paragraphs_with_facts(
    pages: Table, items: Table, titles: Table, facts: Table, own_subject: bool
) -> Iterator[Paragraph]:
    disambiguations, index = disambiguation_pages(items), FactIndex(facts)
    qids = dict(whole_rows(titles, "title", "qid"))
    total = sum(batch["redirect"].null_count for batch in pages.batches(["redirect"]))
    rows = whole_rows(pages, "page", "revision", "title", "text")
    for page, revision, title, wikitext in track(rows, "Aligning paragraphs", total):
        linked = {name: qids[name] for name in linked_titles(wikitext) if name in qids}
        if not own_subject:
            linked.pop(title, None)
        elif title in qids and may_name(wikitext, title):
            linked[title] = qids[title]
        if len(linked) > 1 and (found := index.among(set(linked.values()))):
            yield Paragraph(wikitext, title, revision, page in disambiguations, linked, found)
