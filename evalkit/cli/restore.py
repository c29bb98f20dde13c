from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal


def restore(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file that `evalkit backup` wrote.")
    ],
    as_json: terminal.AsJson = False,
) -> None:
    """Put the workspace back as a backup has it."""
    from evalkit.workspace.backups import restore_folder
    from evalkit.workspace.folder import workspace_folder

    kept = restore_folder(workspace_folder(), file)
    if as_json:
        terminal.print_json({"restored": str(file), "kept": str(kept) if kept.exists() else None})
    else:
        terminal.say(f"Restored {file}.")
        if kept.exists():
            terminal.say(f"What the workspace held before is in {kept}")
