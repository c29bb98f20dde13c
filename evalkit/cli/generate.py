from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from evalkit import wording
from evalkit.cli import terminal
from evalkit.cli.options import Llm, MaxCost
from evalkit.errors import EvalkitError, InputError


def generate(
    corpus: Annotated[str, typer.Option(metavar="NAME", help="The corpus to ask about.")],
    dataset: Annotated[
        str, typer.Option(metavar="NAME", help="The dataset to make, or to add rows to.")
    ],
    count: Annotated[int, typer.Option(metavar="N", help="How many rows to add.")] = 100,
    llm: Llm = None,
    max_cost: MaxCost = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Show the cost and time, and generate nothing.")
    ] = False,
    category: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=WEIGHT]", help="A kind of query, such as paraphrase. May be repeated."
        ),
    ] = None,
    document: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="Ask only about this file. May be repeated."),
    ] = None,
    instructions: Annotated[
        str, typer.Option(metavar="TEXT", help="How the queries should read.")
    ] = "",
    examples: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A text file of real queries, one a line."),
    ] = None,
    per_chunk: Annotated[int, typer.Option(metavar="N", help="The most rows from one chunk.")] = 6,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed picks other chunks.")] = 0,
    as_json: terminal.AsJson = False,
) -> None:
    """Write queries about a corpus, each with its evidence."""
    from evalkit.workspace import generation
    from evalkit.workspace.folder import OpenWorkspace

    with OpenWorkspace() as ws:
        params = generation.request(
            ws,
            corpus,
            dataset,
            count,
            llm=llm,
            examples_per_chunk=per_chunk,
            categories=dict(map(_weighted, category or ())),
            instructions=instructions,
            example_queries=_lines(examples) if examples else (),
            documents=document or (),
            seed=seed,
        )
        expected = generation.forecast(ws, params)
        model, usage = params.model.name, expected.estimate.usage
        takes = generation.in_words(expected.estimate)
        plan = f"{wording.count(expected.rows, 'row')} by {model}: {takes}."
        if estimate:
            figures = {"rows": expected.rows, "seconds": expected.estimate.seconds, **asdict(usage)}
            if as_json:
                terminal.print_json({"model": model, **figures})
            else:
                terminal.say(plan)
            return
        terminal.warn(plan)
        if expected.caveat:
            terminal.warn(expected.caveat)
        with terminal.progress() as on_progress:
            job = generation.generate(ws, params, max_cost, on_progress)
    if not job.done:
        raise EvalkitError(job.message)
    if as_json:
        result = {"dataset": params.dataset, "model": model, "rows": job.done, "asked": count}
        terminal.print_json({**result, "message": job.message, **asdict(job.usage)})
    else:
        terminal.say(job.message)


def _lines(path: Path) -> list[str]:
    from evalkit.documents.decoding import decode, file_bytes, naming

    with naming(path.name):
        return decode(file_bytes(path)).splitlines()


def _weighted(option: str) -> tuple[str, float]:
    name, _, weight = option.partition("=")
    try:
        return name.strip(), float(weight or 1)
    except ValueError:
        raise InputError(f"Write a category as NAME or NAME=WEIGHT, not {option!r}.") from None
