from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.errors import InputError


def import_(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A file of queries, or a BEIR folder.")
    ],
    dataset: Annotated[
        str, typer.Option(metavar="NAME", help="The dataset to add to or change, made if new.")
    ],
    corpus: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Where to find the passages. Documents in PATH make it, if it is new.",
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=FIELD", help="What a column holds, such as Frage=query."),
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The topics, if PATH is TREC qrels.")
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which judgments of a BEIR folder.")
    ] = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Import queries from a table, a list, or another tool's file."""
    from evalkit.workspace.folder import OpenWorkspace
    from evalkit.workspace.importing import import_dataset

    pairs = [each.rpartition("=") for each in column or ()]
    if any(not name for name, _, _ in pairs):
        raise InputError("Give each --column as NAME=FIELD, such as Frage=query.")
    columns = {name: field.strip().lower() for name, _, field in pairs}
    done = import_dataset(
        OpenWorkspace(), path, dataset, corpus, columns=columns, queries=queries, split=split
    )
    for note in done.notes:
        terminal.warn(note)
    if as_json:
        terminal.print_json(asdict(done))
    else:
        terminal.say(f"Imported into '{done.dataset}' ({done.format}): {done.summary}")
