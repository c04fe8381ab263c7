from pathlib import Path
from typing import Annotated

from typer import Option

from gesticulate.cli.options import ModelName, OwnBank


def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes a free one.")] = 8765,
    model: ModelName = None,
    bank: OwnBank = None,
    token: Annotated[
        str | None, Option(metavar="TEXT", help="What clients must present; or GESTICULATE_TOKEN.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Let this site's pages call; repeatable.")
    ] = None,
    max_streams: Annotated[int, Option(metavar="N", help="For each worker.")] = 20,
    workers: Annotated[int, Option(metavar="N", help="Processes.")] = 1,
    vmc: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Also send the newest stream there by VMC.")
    ] = None,
    avatar: Annotated[
        Path | None, Option(metavar="FILE", help="The VRM that the VMC receiver shows.")
    ] = None,
) -> None:
    """Run the live server and its studio."""
    from gesticulate import server

    server.serve(
        host=host,
        port=port,
        model=model,
        bank=bank,
        token=token,
        allow_origin=allow_origin or (),
        max_streams=max_streams,
        workers=workers,
        vmc=vmc,
        avatar=avatar,
    )
