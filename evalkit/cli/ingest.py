from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.wording import some


def ingest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files and folders.")],
    corpus: Annotated[str, typer.Option(metavar="NAME", help="The corpus to add to, made if new.")],
    as_json: terminal.AsJson = False,
) -> None:
    """Read documents, or tables of ready-made chunks, into a corpus."""
    from evalkit.workspace import ingest as use_case
    from evalkit.workspace.folder import OpenWorkspace

    with terminal.progress() as on_progress:
        done = use_case.ingest(OpenWorkspace(), paths, corpus, on_progress=on_progress)
    for file, note in (done.unread | done.warnings).items():
        terminal.warn(f"{file}: {note}")
    if done.skipped:
        terminal.warn(f"Skipped: {some(done.skipped)}")
    if as_json:
        terminal.print_json(asdict(done))
    else:
        terminal.say(done.summary)
