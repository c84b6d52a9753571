"""Where the command line writes: results to standard output, everything else to standard error."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

if TYPE_CHECKING:
    from rored_hub.tables import Table

# Users' text is printed, so nothing is read as markup.
results = Console(markup=False, highlight=False, emoji=False)
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe setting; may be repeated.")
]


def report_error(message: str) -> None:
    errors.print(f"error: {message}", style="red")


def print_table(table: "Table") -> None:
    from rich import box
    from rich.table import Table as Grid

    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, numeric in zip(table.columns, table.numeric, strict=True):
        grid.add_column(column, justify="right" if numeric else "left", overflow="fold")
    for row in table.cells:
        grid.add_row(*row)
    results.print(f"\n{table.title}", style="bold")
    results.print(grid)
    if table.note:
        results.print(table.note, style="dim")


def progress_bars() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=errors,
        transient=True,
        redirect_stdout=False,
        disable=not errors.is_terminal,
    )


class ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warning = record.levelno >= logging.WARNING
        errors.print(
            f"warning: {record.getMessage()}" if warning else record.getMessage(), style="yellow" if warning else ""
        )
