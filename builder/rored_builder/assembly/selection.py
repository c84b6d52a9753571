"""Wikipedia's candidates meet the judge in the order that balancing takes them, until their share is full."""

from collections import Counter
from collections.abc import Iterator, Mapping

from rored.example import WIKIPEDIA
from rored_builder.assembly.balance import equal_shares, ranked_rows
from rored_builder.assembly.judges import Judge, objections
from rored_builder.assembly.settings import BalanceSettings
from rored_builder.candidates import Candidate
from rored_builder.runner import Drop, Row, Table


def select(
    table: Table, judge: Judge, labels: Mapping[str, str], settings: BalanceSettings, limit: int | None, seed: int
) -> Iterator[Row | Drop]:
    """FewRel's rows were labelled by people, and pass. `limit` is spread over the relations."""
    ranked = ranked_rows(table, seed)
    queues = {relation: by_source.get(WIKIPEDIA, []) for relation, by_source in ranked.items()}
    others = {relation: sum(map(len, ranked[relation].values())) - len(queue) for relation, queue in queues.items()}
    # Balancing drops a relation by its size before the cap, so a cap below the minimum still needs the minimum.
    cap = max(settings.max_examples, settings.min_examples)
    verdicts: dict[int, Drop | None] = {}
    kept = Counter[str]()
    while True:
        room = {}
        for relation, queue in queues.items():
            possible = kept[relation] + len(queue)
            if possible and possible + others[relation] >= settings.min_examples:
                room[relation] = equal_shares(cap, {"others": others[relation], WIKIPEDIA: possible})[WIKIPEDIA]
        asked: set[int] = set()
        for relation, share in _within_limit(room, limit, settings.min_examples).items():
            wanted = max(share - kept[relation], 0)
            asked.update(queues[relation][:wanted])
            del queues[relation][:wanted]
        if not asked:
            break
        examples = [Candidate.from_row(row).example for row in table.take(asked)]
        for number, example, drop in zip(sorted(asked), examples, objections(judge, examples, labels), strict=True):
            verdicts[number] = drop
            kept[example.relation] += drop is None
    for number, row in enumerate(table.rows()):
        if row["source"] != WIKIPEDIA or number in verdicts:
            yield verdicts.get(number) or row
        else:
            yield Drop("not_needed" if row["relation"] in room else "rare_relation", row["origin"], row["text"])


def _within_limit(room: dict[str, int], limit: int | None, min_examples: int) -> dict[str, int]:
    if limit is None or sum(room.values()) <= limit:
        return room
    # Spread over more relations than this, each would fall below the minimum.
    commonest = sorted(room, key=lambda relation: -room[relation])[: max(limit // max(min_examples, 1), 1)]
    return equal_shares(limit, {relation: room[relation] for relation in commonest})
