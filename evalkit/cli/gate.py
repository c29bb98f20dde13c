from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.cli.labelling import HINT, IncludeImported, Judge, SourceOnly, labelling
from evalkit.cli.options import MaxCost
from evalkit.errors import EvalkitError, describe


def gate(
    baseline: Annotated[str, typer.Argument(metavar="BASELINE", help="The run to live up to.")],
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="The run to check.")],
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="May be repeated. [default: ndcg@10]")
    ] = None,
    floor: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]SCORE", help="Fail below this score. May be repeated."),
    ] = None,
    tolerance: Annotated[
        float, typer.Option(metavar="DROP", help="Let a real drop pass if it is no larger.")
    ] = 0.0,
    summary: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.md", help="Write Markdown here. [default: $GITHUB_STEP_SUMMARY]"
        ),
    ] = None,
    source_only: SourceOnly = False,
    judge: Judge = None,
    include_imported: IncludeImported = False,
    max_cost: MaxCost = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Fail on a real regression or a missed floor.

    Exits with 0 for passed, 1 for failed, and 2 for could not judge.
    """
    from evalkit.reports.summary import error_summary, gate_summary, write_summary
    from evalkit.workspace import gate as gating
    from evalkit.workspace.folder import OpenWorkspace

    try:
        floors = gating.parse_floors(floor or [], metric or [])
        with (
            OpenWorkspace() as ws,
            labelling(source_only, judge, include_imported, max_cost) as how,
        ):
            result = gating.gate(
                ws, baseline, candidate, metric, floors=floors, tolerance=tolerance, **how
            )
    except EvalkitError as error:
        # Or an earlier summary would stand, and say that all is well.
        write_summary(error_summary(describe(error)), summary)
        raise
    write_summary(gate_summary(result), summary)
    if result.comparison.awaits_labels:
        terminal.warn(HINT)
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        terminal.say(f"{result!r}\n")
        terminal.print_table(*result.table)
        terminal.say(f"\nDataset {result.comparison.basis}. {result.comparison.scores.counts}.")
    raise typer.Exit(result.exit_code)
