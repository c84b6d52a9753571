"""A table of figures, made once and shown in the terminal, on a page and in a card."""

from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    decimals: int = 2

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds no text, and so aligns to the right."""
        return [not any(isinstance(row[column], str) for row in self.rows) for column in range(len(self.columns))]

    @property
    def cells(self) -> list[list[str]]:
        return [[self._shown(cell) for cell in row] for row in self.rows]

    def _shown(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return cell
        if cell is None:
            return "–"
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.{self.decimals}f}"
