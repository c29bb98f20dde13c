from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from evalkit.cli import terminal
from evalkit.cli.options import Llm, MaxCost
from evalkit.errors import EvalkitError

_GAPS_SHOWN = 20


def synthesize(
    dimensions_file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A definition, as YAML or JSON.")
    ],
    dataset: Annotated[
        str, typer.Option(metavar="NAME", help="The dataset to make, or to add rows to.")
    ],
    corpus: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take options and evidence from this corpus.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="How many queries. By default the file's, else enough for every pair."
        ),
    ] = None,
    llm: Llm = None,
    max_cost: MaxCost = None,
    as_json: terminal.AsJson = False,
) -> None:
    """Write queries that cover a set of dimensions."""
    from evalkit.llm.choice import LOCAL
    from evalkit.workspace import synthesis
    from evalkit.workspace.folder import OpenWorkspace
    from evalkit.workspace.generation import EMBEDDED_CAVEAT

    with OpenWorkspace() as ws, terminal.progress() as on_progress:
        made = synthesis.synthesize(
            ws,
            dimensions_file,
            dataset,
            corpus,
            count,
            llm=llm,
            max_cost=max_cost,
            on_estimate=terminal.warn,
            on_progress=on_progress,
        )
    if made.model == LOCAL:
        terminal.warn(EMBEDDED_CAVEAT)
    for values in made.gaps[:_GAPS_SHOWN]:
        terminal.warn(f"Gap in the documents: {', '.join(f'{n}: {v}' for n, v in values.items())}")
    if not made.rows:
        raise EvalkitError(made.job.message)
    if as_json:
        failed = [{"values": values, "reason": reason} for values, reason in made.failed]
        result = {
            "dataset": made.dataset,
            "model": made.model,
            "rows": made.rows,
            "gaps": made.gaps,
        }
        terminal.print_json(
            {**result, "failed": failed, "message": made.job.message, **asdict(made.job.usage)}
        )
    else:
        terminal.say(made.job.message)
