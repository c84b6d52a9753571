"""Reads a passage, some sentences of one paragraph, and places what it finds in the text as it was given."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rored.extraction.reader import Link, Mention, Reading
from rored.extraction.results import Entity, Triple
from rored.extraction.subjects import has_own_subject, sole_subject, subject_gap
from rored.text.normalize import Normalized, normalize_with_offsets
from rored.text.sentences import breaks_line, split_sentences
from rored.text.spans import Span

Read = Callable[[str, Sequence[Mention] | None], Reading]

_MOST_SENTENCES = 32  # a passage is one thread's work
_CARRIED = Span(-1, -1)


class _Subject(NamedTuple):
    name: str
    entity: Entity
    sentence: Span


def passages(text: str, given: Sequence[Entity] = ()) -> Iterator[list[Span]]:
    """No sentence ends inside a `given` entity."""
    starts = sorted(entity.start for entity in given)
    ends = sorted(entity.end for entity in given)
    passage: list[Span] = []
    for sentence in split_sentences(text):
        if passage and bisect_left(starts, passage[-1].end) > bisect_left(ends, sentence.start + 1):
            passage[-1] = Span(passage[-1].start, sentence.end)
            continue
        if passage and (len(passage) == _MOST_SENTENCES or breaks_line(text[passage[-1].end : sentence.start])):
            yield passage
            passage = []
        passage.append(sentence)
    if passage:
        yield passage


def read_passage(
    read: Read,
    score: Callable[[Link], float],
    text: str,
    sentences: Sequence[Span],
    given: Sequence[Entity] | None,
    carry_subjects: bool,
) -> tuple[list[Entity], list[Triple]]:
    entities: list[Entity] = []
    triples: list[Triple] = []
    subject = None
    for sentence in sentences:
        clean = normalize_with_offsets(sentence.of(text))
        placed: dict[Mention, Entity] = {}
        if given is not None:
            inside = (entity for entity in given if entity.span.overlaps(sentence))
            placed = {Mention(_in_sentence(each.span, sentence, clean), each.type): each for each in inside}
        reading = _read_with_subject(read, clean.text, subject.name) if subject else None
        if reading is None:
            reading, subject = read(clean.text, None if given is None else list(placed)), None
        for mention in reading.mentions:
            if mention not in placed:
                span = clean.to_given(mention.span).shifted(sentence.start)
                placed[mention] = Entity(span.of(text), mention.type, *span)
        entities += placed.values()
        for link in reading.links:
            head, tail = (
                subject.entity if subject and each.span == _CARRIED else placed[each] for each in (link.head, link.tail)
            )
            start = subject.sentence.start if subject and subject.entity in (head, tail) else sentence.start
            triples.append(Triple(head, link.relation, tail, round(score(link), 3), Span(start, sentence.end)))
        if subject and any(mention.type == "PER" for mention in reading.mentions):
            subject = None
        elif (
            carry_subjects and given is None and not subject and (opener := sole_subject(clean.text, reading.mentions))
        ):
            subject = _Subject(opener.span.of(clean.text), placed[opener], sentence)
    return entities, triples


def _in_sentence(span: Span, sentence: Span, clean: Normalized) -> Span:
    return clean.from_given(Span(max(span.start, sentence.start), min(span.end, sentence.end)).shifted(-sentence.start))


def _read_with_subject(read: Read, text: str, name: str) -> Reading | None:
    """The reading of `text` with `name` put in as its subject, if it lacks one. That mention's span is `_CARRIED`."""
    if not (gap := subject_gap(text)):
        return None
    start, end = gap
    inserted = Span(start, start + len(name))
    mentions, links = read(f"{text[:start]}{name} {text[end].lower()}{text[end + 1 :]}", None)
    if any(mention.span.overlaps(inserted) and mention.span != inserted for mention in mentions):
        return None

    def restored(mention: Mention) -> Mention:
        if mention.span == inserted:
            return mention._replace(span=_CARRIED)
        return mention if mention.span.start < start else mention.shifted(end - inserted.end - 1)

    own = [restored(mention) for mention in mentions if mention.span != inserted]
    if has_own_subject(text, own):
        return None
    return Reading(own, [link._replace(head=restored(link.head), tail=restored(link.tail)) for link in links])
