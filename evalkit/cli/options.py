"""The options of the commands that call a model."""

from typing import Annotated

import typer

Llm = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="provider/model, or local. By default the one in Settings."),
]
MaxCost = Annotated[
    float | None,
    typer.Option(metavar="USD", help="Stop, ready to resume, before model calls cost more."),
]
