from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal


def backup(
    output: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="By default, a new file in the workspace's backups folder."
        ),
    ] = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Copy the whole workspace into one file."""
    from evalkit.workspace import backups
    from evalkit.workspace.folder import OpenWorkspace

    written = backups.backup(OpenWorkspace(), output)
    if as_json:
        terminal.print_json({"output": str(written)})
    else:
        terminal.say(f"Backed up to {written}")
