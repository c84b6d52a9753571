"""Candidates: each ordered pair of mentions in a sentence that Wikidata relates."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import permutations

import pyarrow as pa

from rored.batching import batched
from rored.example import WIKIPEDIA, Example
from rored.hashing import sentence_key
from rored.text.spans import Span
from rored.text.tokens import tokenize
from rored_builder.candidates import CANDIDATES, Candidate
from rored_builder.runner import Drop
from rored_builder.wikipedia.inline import LinkedText, plain_text
from rored_builder.wikipedia.segmenters import load_segmenter, sentences
from rored_builder.wikipedia.selection import Paragraph
from rored_builder.wikipedia.settings import WikipediaSettings
from rored_builder.wikipedia.subject import find_subject
from rored_builder.wikipedia.templates import HOLE
from rored_builder.wikipedia.workers import map_in_order

_PARAGRAPHS_IN_JOB = 256
_MARKUP = re.compile(r"[][{}|<>=*\ufffd]|''|__|~~|&#?\w+;|://|\dpx\b")
_COPULA = re.compile(r" (?:este|sunt|a fost|au fost) ")
_PHONE_NUMBER = re.compile(r"\+\d[\d ()-]{8}")

Mentions = list[tuple[Span, int]]


def find_candidates(paragraphs: Iterable[Paragraph], settings: WikipediaSettings) -> Iterator[pa.RecordBatch | Drop]:
    workers = 1 if settings.segmenter == "stanza" else settings.workers  # torch uses the GPU, or every core, itself
    for results in map_in_order(partial(_align, settings), batched(paragraphs, _PARAGRAPHS_IN_JOB), workers):
        yield from results


def _align(settings: WikipediaSettings, paragraphs: list[Paragraph]) -> list[pa.RecordBatch | Drop]:
    cleaned = [plain_text(paragraph.wikitext) for paragraph in paragraphs]
    # A hole may open a sentence, as a name would.
    starts = load_segmenter(settings.segmenter)([linked.text.replace(HOLE, "X") for linked in cleaned])
    results: list[Candidate | Drop] = []
    for paragraph, linked, sentence_starts in zip(paragraphs, cleaned, starts, strict=True):
        mentions = _mentions(paragraph, linked)
        unbroken = {span for span, _ in (*linked.links, *mentions)}
        for sentence in sentences(linked.text, sentence_starts, unbroken):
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
    if reason := "disambiguation_page" if paragraph.disambiguation else _flaw(text, mentions, settings):
        yield from (Drop(reason, paragraph.origin, text) for _ in facts)
        return
    key, known = sentence_key(text), tuple((span, f"Q{qid}") for span, qid in mentions)
    # Assembly keeps the first pair of a fact's repeated mentions, and the nearest is the likeliest to state it.
    pairs = sorted(permutations(mentions, 2), key=lambda pair: pair[0][0].gap(pair[1][0]))
    for (head, subject), (tail, object_) in pairs:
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
    return "not_a_sentence" if settings.whole_sentences and not _is_sentence(text) else None


def _is_sentence(text: str) -> bool:
    stated = text.rstrip("\"”»’')").endswith((".", "!", "?", "…")) or _COPULA.search(text)
    return bool(stated) and text.count("(") == text.count(")") and not _PHONE_NUMBER.search(text)
