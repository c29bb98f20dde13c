import os
import subprocess
from typing import Annotated

import typer


def app(
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=65535, help="By default 8501, or the next free one."),
    ] = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Any address but loopback needs EVALKIT_PASSWORD."),
    ] = "127.0.0.1",
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Show results, with no way to change or spend.")
    ] = False,
) -> None:
    """Serve the dashboard."""
    from evalkit.workspace.folder import OpenWorkspace
    from evalkit.workspace.serving import server_command

    with OpenWorkspace() as ws:
        arguments, environment = server_command(ws, host, port, read_only)
    if os.name == "posix":
        # Becoming the server means that whatever ends this command ends the server too.
        os.execve(arguments[0], arguments, environment)
    raise typer.Exit(subprocess.call(arguments, env=environment))
