from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.cli.labelling import HINT, IncludeImported, Judge, SourceOnly, labelling
from evalkit.cli.options import MaxCost


def report(
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN", help="The names of runs on one dataset.")
    ],
    output: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    metric: Annotated[
        str, typer.Option(metavar="NAME", help="The metric that decides.")
    ] = "ndcg@10",
    baseline: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="What the others are set against. [default: the first]"),
    ] = None,
    source_only: SourceOnly = False,
    judge: Judge = None,
    include_imported: IncludeImported = False,
    max_cost: MaxCost = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Write a comparison as one HTML file that opens offline."""
    from evalkit.reports.report import write_report
    from evalkit.workspace.folder import OpenWorkspace

    with OpenWorkspace() as ws, labelling(source_only, judge, include_imported, max_cost) as how:
        found = write_report(ws, runs, output, metric, baseline=baseline, **how)
    if found.comparison.awaits_labels:
        terminal.warn(HINT)
    if as_json:
        terminal.print_json({"output": str(output), **found.to_dict()})
    else:
        terminal.say(f"{found.verdict.headline}\nWrote {output}")
