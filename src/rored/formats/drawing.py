"""Places a graph on a page: a left-to-right tree for each group of linked names, so that no two labels overlap."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count, zip_longest

from rored.formats.graph import Fact, Node

_ROW, _GAP, _MARGIN, _LONGEST = 36, 26, 4, 28
_NAME_LETTER, _LABEL_LETTER = 7.6, 6.2


@dataclass(frozen=True, slots=True)
class Box:
    text: str
    x: float
    y: float
    width: float
    node: Node | None = None


@dataclass(frozen=True, slots=True)
class Arrow:
    fact: Fact
    label: Box
    to_tip: str
    from_tip: str


@dataclass(frozen=True, slots=True)
class Drawing:
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


@dataclass(slots=True)
class _Branch:
    """A name, and the facts that leave it to the right. A fact that closes a loop leads to no new branch."""

    node: Node
    depth: int
    facts: list[tuple[Fact, "_Branch | None"]] = field(default_factory=list)


def draw(facts: Sequence[Fact], label: Callable[[str], str]) -> list[Drawing]:
    touching: dict[Node, dict[Node, list[Fact]]] = defaultdict(lambda: defaultdict(list))
    for fact in facts:
        touching[fact.head][fact.tail].append(fact)
        touching[fact.tail][fact.head].append(fact)
    drawings = []
    while touching:
        root = max(touching, key=lambda node: sum(1 + (facts[0].head == node) for facts in touching[node].values()))
        drawings.append(_place(_grow(root, touching), label))
    return drawings


def _grow(root: Node, touching: dict[Node, dict[Node, list[Fact]]]) -> list[_Branch]:
    """Breadth first. Takes the names that it reaches out of `touching`."""
    branches, reached = [_Branch(root, 0)], {root}
    for branch in branches:
        for other, facts in touching.pop(branch.node).items():
            if other not in reached:
                reached.add(other)
                branches.append(_Branch(other, branch.depth + 1))
                branch.facts += zip_longest(facts, branches[-1:])
            elif other in touching:
                branch.facts += ((fact, None) for fact in facts)
    return branches


def _place(branches: list[_Branch], label: Callable[[str], str]) -> Drawing:
    widths = [0.0] * (2 * branches[-1].depth + 2)  # columns of names and of labels, in turn
    for branch in branches:
        column = 2 * branch.depth
        widths[column] = max(widths[column], _name_width(branch.node))
        widths[column + 1] = max(
            [widths[column + 1], *(_label_width(label(fact.relation)) for fact, _ in branch.facts)]
        )
    lefts = list(accumulate((width and width + _GAP for width in widths), initial=float(_MARGIN)))
    boxes: dict[Node, Box] = {}
    labels: list[tuple[Fact, Box]] = []
    rows: Iterator[int] = count(_ROW // 2, _ROW)

    def place(branch: _Branch) -> float:
        column, heights = 2 * branch.depth, []
        for fact, child in branch.facts:
            heights.append(place(child) if child else next(rows))
            labels.append((fact, Box(_short(label(fact.relation)), lefts[column + 1], heights[-1], widths[column + 1])))
        y = (heights[0] + heights[-1]) / 2 if heights else next(rows)
        boxes[branch.node] = Box(_short(branch.node.text), lefts[column], y, widths[column], branch.node)
        return y

    place(branches[0])
    arrows = [_arrow(fact, boxes[fact.head], box, boxes[fact.tail]) for fact, box in labels]
    return Drawing(lefts[-1] - _GAP + 2 * _MARGIN, next(rows) - _ROW // 2, list(boxes.values()), arrows)


def _arrow(fact: Fact, head: Box, label: Box, tail: Box) -> Arrow:
    """The tip sits at the label: at a name where many lines meet, it would not say whose it is."""
    left, right = label.x, label.x + label.width
    start, enter, leave = (head.x + head.width, left, right) if head.x < left else (head.x, right, left)
    end = tail.x + tail.width if tail.x < left else tail.x
    to_tip = f"M{start:.0f} {head.y:.0f} {_curve(start, head.y, enter, label.y)} H{leave:.0f}"
    onward = _curve(leave, label.y, end, tail.y)
    if head.x == tail.x:  # both names are on the label's left, so the line turns back under it
        onward = f"a4 4 0 0 1 0 8 H{left:.0f} {_curve(left, label.y + 8, end, tail.y)}"
    return Arrow(fact, label, to_tip, f"M{leave:.0f} {label.y:.0f} {onward}")


def _curve(x: float, y: float, to_x: float, to_y: float) -> str:
    middle = (x + to_x) / 2
    return f"C{middle:.0f} {y:.0f} {middle:.0f} {to_y:.0f} {to_x:.0f} {to_y:.0f}"


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _name_width(node: Node) -> float:
    return 18 + _NAME_LETTER * sum(1.25 if letter.isupper() else 1 for letter in _short(node.text))


def _label_width(text: str) -> float:
    return 16 + _LABEL_LETTER * len(_short(text))
