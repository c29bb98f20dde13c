from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.cli.labelling import HINT, IncludeImported, Judge, SourceOnly, labelling
from evalkit.cli.options import MaxCost


def compare(
    runs: Annotated[
        list[str], typer.Argument(metavar="RUN", help="The names of runs on one dataset.")
    ],
    metric: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="May be repeated; the first decides. [default: ndcg@10]"),
    ] = None,
    source_only: SourceOnly = False,
    judge: Judge = None,
    include_imported: IncludeImported = False,
    max_cost: MaxCost = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Say which run is best, and how sure that is."""
    from evalkit.workspace import findings
    from evalkit.workspace.folder import OpenWorkspace
    from evalkit.workspace.phrases import interval, score
    from evalkit.workspace.verdict import standing

    with OpenWorkspace() as ws, labelling(source_only, judge, include_imported, max_cost) as how:
        found = findings.compare(ws, runs, metric, **how)
    if found.comparison.awaits_labels:
        terminal.warn(HINT)
    if as_json:
        terminal.print_json(found.to_dict())
        return
    comparison = found.comparison
    shown = [comparison.on(each) for each in comparison.metrics]
    terminal.say(f"{found.verdict}\n")
    terminal.print_table(
        ["Run", *(f"{each.name} (95% interval)" for each in comparison.metrics), "Standing"],
        [
            [
                comparison.runs[run].name,
                *(
                    f"{score(each.means[run].value)} ({interval(each.means[run])})"
                    for each in shown
                ),
                standing(comparison, run),
            ]
            for run in comparison.standings.order
        ],
    )
    terminal.say(f"\nDataset {comparison.basis}. {comparison.scores.counts}.")
    for caveat in found.caveats:
        terminal.say(f"Note: {caveat}")
