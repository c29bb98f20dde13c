from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.wording import count


def export(
    dataset: Annotated[str, typer.Option(metavar="NAME", help="The dataset to export.")],
    output: Annotated[
        Path, typer.Option(metavar="PATH", help="The file to write; for beir, a folder or .zip.")
    ],
    format: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help="json, csv, xlsx, parquet, beir, ragas or deepeval. By default, as PATH ends.",
        ),
    ] = None,
    rows: Annotated[
        str, typer.Option(metavar="WHICH", help="kept (not rejected), accepted or all.")
    ] = "kept",
    as_json: terminal.AsJson = False,
) -> None:
    """Write a dataset to a file."""
    from evalkit.workspace.exporting import export_dataset
    from evalkit.workspace.folder import OpenWorkspace

    done = export_dataset(OpenWorkspace(), dataset, output, format, rows=rows)
    if as_json:
        terminal.print_json(asdict(done))
    else:
        terminal.say(f"Wrote {count(done.rows, 'row')} to {done.path}.")
