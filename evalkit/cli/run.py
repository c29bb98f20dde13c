import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalkit.cli import terminal
from evalkit.cli.options import MaxCost

if TYPE_CHECKING:
    from evalkit.workspace.run_scores import RunSummary

_SPEC = "bm25, dense, hybrid, file:RUN_FILE, python:module:name or a saved connection."


def run(
    dataset: Annotated[str, typer.Option(metavar="NAME", help="The queries and their labels.")],
    retriever: Annotated[list[str], typer.Option(metavar="SPEC", help=_SPEC)],
    name: Annotated[
        str | None,
        typer.Option(
            metavar="RUN", help="By default the retriever's. In a sweep, how each name starts."
        ),
    ] = None,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as ndcg@10. May be repeated.")
    ] = None,
    chunk_size: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="In characters, for bm25, dense and hybrid."),
    ] = None,
    overlap: Annotated[int, typer.Option(metavar="N", help="Of chunks, in characters.")] = 0,
    embedder: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL", help="For dense and hybrid: local or provider/model."),
    ] = None,
    rerank: Annotated[
        Literal["off", "on", "both"],
        typer.Option(help="Reorder the results with the embedded cross-encoder."),
    ] = "off",
    depth: Annotated[
        int | None, typer.Option(metavar="N", help="Results kept for each query: 100 by default.")
    ] = None,
    accepted_only: Annotated[
        bool, typer.Option("--accepted-only", help="Leave out unreviewed rows.")
    ] = False,
    existing: Annotated[
        Literal["refuse", "replace", "update"],
        typer.Option(
            help="For a run that has this name. update retrieves only failed and new queries."
        ),
    ] = "refuse",
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="For one query to Python code.")
    ] = 60,
    max_cost: MaxCost = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Run a retriever on a dataset, save the run and score it.

    Repeat --retriever, --chunk-size or --embedder for a sweep: one run for each combination.
    """
    from evalkit.workspace import completion
    from evalkit.workspace.folder import OpenWorkspace
    from evalkit.workspace.run_scores import failure_reasons
    from evalkit.workspace.runs import run_retrievers

    # What the user's own code prints must not end up among the results.
    with OpenWorkspace() as ws, terminal.progress() as on_progress, redirect_stdout(sys.stderr):
        summaries = run_retrievers(
            ws,
            dataset,
            retriever,
            name=name,
            metrics=metric or (),
            chunk_sizes=chunk_size or (),
            overlap=overlap,
            embedders=embedder or (),
            rerank=rerank,
            depth=depth,
            accepted_only=accepted_only,
            existing=existing,
            timeout=timeout,
            max_cost=max_cost,
            on_progress=on_progress,
        )
        for failed in (summary.run for summary in summaries if summary.run.failed):
            terminal.warn(
                f"{failed.name}: {failed.failed:,} of {failed.queries:,} queries failed, and score "
                f"zero. The most common cause: {failure_reasons(ws, failed)[0][0]}\n"
                "To try only those again, repeat the command with --name and --existing update."
            )
        provisional = completion.status(ws, dataset, [each.run for each in summaries]).provisional
    if provisional:
        terminal.warn(
            "These scores are provisional: results that nobody has judged count as wrong. "
            "`evalkit compare` completes the labels."
        )
    if as_json:
        listed = [_as_json(summary) for summary in summaries]
        alone = listed[0] if len(listed) == 1 else {}
        terminal.print_json(alone | {"runs": listed, "provisional": provisional})
        return
    names = list(summaries[0].means)
    rows = [[s.run.name, *(f"{s.means[name]:.4f}" for name in names)] for s in summaries]
    terminal.print_table(["Run", *names], rows)
    terminal.say(f"{summaries[0].counts}.")


def _as_json(summary: "RunSummary") -> dict[str, object]:
    run = summary.run
    return {
        "name": run.name,
        "metrics": summary.means,
        "rows": asdict(summary.counts),
        "failed": run.failed,
        "latency_seconds": {"p50": run.latency_p50, "p95": run.latency_p95},
        "separation": summary.separation,
    }
