from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.wording import count


def score(
    qrels: Annotated[
        Path, typer.Argument(metavar="QRELS", help="Judgments: TREC qrels, a table or JSON.")
    ],
    run_file: Annotated[
        Path, typer.Argument(metavar="RUN_FILE", help="Rankings: a TREC run, a table or JSON.")
    ],
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as ndcg@10. May be repeated.")
    ] = None,
    per_query: Annotated[
        bool, typer.Option("--per-query", help="Each query's values too.")
    ] = False,
    as_json: terminal.AsJson = False,
) -> None:
    """Score a run file against judgments, with no workspace."""
    from evalkit.evaluation.run_files import score_files
    from evalkit.metrics import parse_metric

    results = score_files(qrels, run_file, metric or None)
    means = results.summary()
    for name in results.values.keys() - means.keys():
        terminal.warn(f"{name} needs labels on a corpus's text, and judgments have only ids.")
    empty = int((results.scored & (results.rankings.ranked[:, :1] < 0).all(axis=1)).sum())
    if empty:
        terminal.warn(f"The run has nothing for {count(empty, 'judged query')}, scored as zero.")
    queries = {
        row.query_id: {name: float(results.values[name][number]) for name in means}
        for number, row in enumerate(results.rows if per_query else ())
        if results.scored[number]
    }
    if as_json:
        rows = {"rows": results.to_dict()["rows"], "without_results": empty}
        terminal.print_json(
            {"metrics": means, **rows, **({"per_query": queries} if queries else {})}
        )
        return
    if queries:
        lines = [
            [query, *(f"{v:.4f}" for v in values.values())] for query, values in queries.items()
        ]
        terminal.print_table(["Query", *means], lines)
        terminal.say("")
    lines = [[name, f"{mean:.4f}", parse_metric(name).explanation] for name, mean in means.items()]
    terminal.print_table(["Metric", "Mean", "What it says"], lines)
    terminal.say(f"{results.counts}.")
