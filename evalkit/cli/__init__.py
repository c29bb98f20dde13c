"""The command line. Commands import their use cases when they run, so `--help` is quick."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from evalkit.errors import describe

COMMANDS = (
    "app",
    "ingest",
    "generate",
    "synthesize",
    "import_",
    "export",
    "run",
    "score",
    "compare",
    "gate",
    "report",
    "backup",
    "restore",
)

_EPILOG = """\b
Start with `evalkit app`, or:
  evalkit ingest FOLDER --corpus docs
  evalkit generate --corpus docs --dataset questions
  evalkit run --dataset questions --retriever bm25 --retriever dense
  evalkit compare bm25 dense

The workspace is the folder EVALKIT_HOME, by default in your data folder."""


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"evalkit {version('evalkit')}")
        raise typer.Exit


def _own_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Typer reads the options that go before any command from a function's signature."""


def build() -> typer.Typer:
    commands = typer.Typer(
        help='From a folder of documents to an answer to "which retriever should we ship?".',
        epilog=_EPILOG,
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    commands.callback()(_own_options)
    for name in COMMANDS:
        commands.command(name.rstrip("_"))(getattr(import_module(f"evalkit.cli.{name}"), name))
    return commands


def main() -> None:
    """Every error exits with 2, which keeps 1 for a gate that found a regression."""
    try:
        build()(prog_name="evalkit")
    except Exception as error:
        if os.environ.get("EVALKIT_DEBUG"):
            raise
        from evalkit.cli import terminal

        terminal.warn(f"Error: {describe(error)}")
        if "--json" in sys.argv:
            terminal.print_json({"error": describe(error)})
        sys.exit(2)
