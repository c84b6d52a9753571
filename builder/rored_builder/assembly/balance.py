"""Rare relations go, and common ones are capped with equal shares for the sources (the paper's 3.3)."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import TypeVar

from rored.errors import RoredError
from rored.hashing import fraction
from rored_builder.assembly.settings import BalanceSettings
from rored_builder.runner import Drop, Row, Table

K = TypeVar("K")


def equal_shares(total: int, sizes: Mapping[K, int]) -> dict[K, int]:
    """Share out `total`. What a small taker cannot use goes to the others."""
    shares = {}
    for done, (taker, size) in enumerate(sorted(sizes.items(), key=lambda item: item[1])):
        shares[taker] = min(size, total // (len(sizes) - done))
        total -= shares[taker]
    return shares


def ranked_rows(table: Table, seed: int) -> dict[str, dict[str, list[int]]]:
    """The row numbers of each relation and source, in the seeded order in which they are taken."""
    draws: dict[tuple[str, str], list[tuple[float, int]]] = defaultdict(list)
    for number, row in enumerate(table.rows(["relation", "source", "id"])):
        draws[row["relation"], row["source"]].append((fraction("balance", seed, row["id"]), number))
    ranked: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for (relation, source), rows in sorted(draws.items()):
        ranked[relation][source] = [number for _, number in sorted(rows)]
    return dict(ranked)


def balance(table: Table, settings: BalanceSettings, seed: int) -> Iterator[Row | Drop]:
    ranked = ranked_rows(table, seed)
    sizes = {relation: sum(map(len, by_source.values())) for relation, by_source in ranked.items()}
    if (largest := max(sizes.values())) < settings.min_examples:
        raise RoredError(
            f"the stage 'balance' left no rows: balance.min_examples is {settings.min_examples:,}, "
            f"and the largest relation has {largest:,}"
        )
    kept: set[int] = set()
    for by_source in ranked.values():
        shares = equal_shares(settings.max_examples, {source: len(rows) for source, rows in by_source.items()})
        kept.update(number for source, rows in by_source.items() for number in rows[: shares[source]])
    for number, row in enumerate(table.rows()):
        if sizes[row["relation"]] < settings.min_examples:
            yield Drop("rare_relation", row["origin"], row["text"])
        else:
            yield row if number in kept else Drop("over_cap", row["origin"], row["text"])
