"""`rored app`."""

from typing import Annotated

import typer

from rored.cli.console import results
from rored.errors import needs_extra


def app(
    model: Annotated[str, typer.Option(metavar="M", help="A model folder or Hub id.")] = "bundled",
    dataset: Annotated[
        str | None, typer.Option("--dataset", metavar="DATASET", help="A dataset folder or Hub id to browse.")
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="By default, the first free one from 7860.")
    ] = None,
) -> None:
    """Serve the web page on this machine."""
    with needs_extra("space"):
        from rored_space.server import serve

    page = serve(model, dataset, host, port)
    results.print(f"Open {page.local_url} in a browser. Ctrl-C stops the server.", soft_wrap=True)
    page.block_thread()
