"""Candidates: each ordered pair of mentions in a sentence that Wikidata relates."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import pyarrow as pa

from rored.batching import batched
from rored.example import WIKIPEDIA, Example
from rored.hashing import sentence_key
from rored.progress import track
from rored.text.spans import Span
from rored.text.tokens import tokenize
from rored_builder.candidates import CANDIDATES, Candidate
from rored_builder.runner import Drop, Table
from rored_builder.wikipedia.facts import Fact, FactIndex
from rored_builder.wikipedia.inline import LinkedText, linked_titles, plain_text
from rored_builder.wikipedia.segmenters import load_segmenter, sentences
from rored_builder.wikipedia.settings import WikipediaSettings
from rored_builder.wikipedia.subject import find_subject, may_name
from rored_builder.wikipedia.templates import HOLE
from rored_builder.wikipedia.workers import map_in_order

_PARAGRAPHS_IN_JOB = 256
_MARKUP = re.compile(r"[{}|<>=*\ufffd]|\[\[|\]\]|''|__|~~|&#?\w+;|://|\dpx\b")
_FULL_STOP = re.compile(r"""[.!?…]["”»’')]*\Z""")

Mentions = list[tuple[Span, int]]


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Wikitext with all that a worker needs to know of it, so that only one process holds the indexes."""

    wikitext: str
    title: str
    origin: str
    qids: dict[str, int]
    facts: list[Fact]


def find_candidates(
    pages: Table, titles: Table, facts: Table, settings: WikipediaSettings
) -> Iterator[pa.RecordBatch | Drop]:
    qids = {title: qid for batch in titles.batches() for title, qid in zip(*batch.to_pydict().values(), strict=True)}
    jobs = batched(_with_facts(pages, qids, FactIndex(facts), settings.own_subject), _PARAGRAPHS_IN_JOB)
    workers = 1 if settings.segmenter == "stanza" else settings.workers  # torch uses the GPU, or every core, itself
    for results in map_in_order(partial(_align, settings), jobs, workers):
        yield from results


def _with_facts(pages: Table, qids: Mapping[str, int], index: FactIndex, own_subject: bool) -> Iterator[Paragraph]:
    """Only paragraphs that can hold a fact are worth cleaning and cutting into sentences."""
    for row in track(pages.rows(["title", "revision", "text"]), "Aligning paragraphs", pages.kept):
        if not (wikitext := row["text"]):
            continue
        title = row["title"]
        linked = {name: qids[name] for name in linked_titles(wikitext) if name in qids}
        if not own_subject:
            linked.pop(title, None)
        elif title in qids and may_name(wikitext, title):
            linked[title] = qids[title]
        if len(linked) > 1 and (facts := index.among(set(linked.values()))):
            yield Paragraph(wikitext, title, f"{title}, revision {row['revision']}", linked, facts)


def _align(settings: WikipediaSettings, paragraphs: list[Paragraph]) -> list[pa.RecordBatch | Drop]:
    cleaned = [plain_text(paragraph.wikitext) for paragraph in paragraphs]
    # A hole may open a sentence, as a name would.
    starts = load_segmenter(settings.segmenter)([linked.text.replace(HOLE, "X") for linked in cleaned])
    results: list[Candidate | Drop] = []
    for paragraph, linked, sentence_starts in zip(paragraphs, cleaned, starts, strict=True):
        mentions = _mentions(paragraph, linked)
        for sentence in sentences(
            linked.text, sentence_starts, [link.span for link in linked.links] + [span for span, _ in mentions]
        ):
            inside = [(span.shifted(-sentence.start), qid) for span, qid in mentions if span.overlaps(sentence)]
            if len(inside) > 1:
                results += _candidates(sentence.of(linked.text), inside, paragraph, settings)
    rows = [result.to_row() for result in results if isinstance(result, Candidate)]
    return [pa.RecordBatch.from_pylist(rows, CANDIDATES), *(result for result in results if isinstance(result, Drop))]


def _mentions(paragraph: Paragraph, linked: LinkedText) -> Mentions:
    mentions = [(link.span, paragraph.qids[link.title]) for link in linked.links if link.title in paragraph.qids]
    if subject := paragraph.qids.get(paragraph.title):
        mentions += [(span, subject) for span in find_subject(linked, paragraph.title)]
    return sorted(mentions)


def _candidates(
    text: str, mentions: Mentions, paragraph: Paragraph, settings: WikipediaSettings
) -> Iterator[Candidate | Drop]:
    present = {qid for _, qid in mentions}
    facts = [fact for fact in paragraph.facts if fact.subject in present and fact.object in present]
    if not facts:
        return
    if reason := _flaw(text, mentions, settings):
        yield from (Drop(reason, paragraph.origin, text) for _ in facts)
        return
    key, known = sentence_key(text), tuple((span, f"Q{qid}") for span, qid in mentions)
    for (head, subject), (tail, object_) in permutations(mentions, 2):
        for fact in facts:
            if fact.subject == subject and fact.object == object_:
                ids = f"P{fact.property}", f"Q{subject}", f"Q{object_}"
                yield Candidate(Example(text, head, tail, *ids, WIKIPEDIA, origin=paragraph.origin), key, known)


def _flaw(text: str, mentions: Mentions, settings: WikipediaSettings) -> str | None:
    if HOLE in text:
        return "unreadable_template"
    if _MARKUP.search(text):
        return "leftover_markup"
    length = len(tokenize(text, cut_at=(span for span, _ in mentions)))
    if not settings.min_tokens <= length <= settings.max_tokens:
        return "too_short" if length < settings.min_tokens else "too_long"
    return None if _FULL_STOP.search(text) else "not_a_sentence"
