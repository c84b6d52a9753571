"""The relation inventory: Wikidata properties with their labels, inverses and symmetry."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeVar

from rored.example import NO_RELATION

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Relation:
    id: str
    label: str
    label_ro: str
    description: str = ""
    inverse: str = ""
    folded: bool = False
    """The extractor states it as its inverse: "A contains B" is "B is located in A"."""
    symmetric: bool = False


@cache
def inventory() -> dict[str, Relation]:
    lines = files("rored").joinpath("data/relations.tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.reader(lines[1:], delimiter="\t", quoting=csv.QUOTE_NONE)
    return {
        id_: Relation(id_, label, label_ro, description, inverse, folded == "yes", inverse == id_)
        for id_, label, label_ro, inverse, folded, description in rows
    }


def describe(relation: str) -> Relation:
    """A relation outside the inventory, such as a user's own, is its own label."""
    if relation == NO_RELATION:
        return Relation(relation, "no relation", "nicio relație", "the sentence states no relation between the two")
    return inventory().get(relation) or Relation(relation, relation, relation)


def is_wikidata(relation: str) -> bool:
    return re.fullmatch(r"P[0-9]+", relation) is not None


def fold_inverse(head: T, relation: str, tail: T) -> tuple[T, str, T]:
    known = describe(relation)
    return (tail, known.inverse, head) if known.folded else (head, relation, tail)
