"""A run's rankings: for each query text, a list of numbers into the run's distinct results."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.rankings import RESULT_COLUMNS, Rankings, Results, padded, positions
from evalkit.datasets.spans import Ints
from evalkit.errors import NotFoundError
from evalkit.store.database import Connection, insert, value, view
from evalkit.store.records import one_of
from evalkit.store.runs import run_by_id

_IDENTITY = ("id", "document_id", "start", '"end"', "fingerprint")


def save_rankings(db: Connection, run_id: int, rankings: Rankings) -> None:
    """Add a batch. It replaces any earlier rankings of the same query texts."""
    run_by_id(db, run_id)
    numbers = _number_results(db, run_id, rankings.results)
    present = rankings.ranked >= 0
    borders = np.append(0, present.sum(axis=1).cumsum()).astype(np.int32)
    batch = pa.table(
        {
            "query_text": rankings.queries,
            "results": pa.ListArray.from_arrays(borders, numbers[rankings.ranked[present]]),
            "top_score": rankings.top_scores,
            "seconds": rankings.seconds,
            "error": rankings.errors,
        }
    ).take(np.unique(positions(rankings.queries, rankings.queries)))
    with view(db, "batch", batch):
        db.execute(
            "DELETE FROM rankings USING batch "
            "WHERE run_id = ? AND rankings.query_text = batch.query_text",
            [run_id],
        )
        db.execute("INSERT INTO rankings SELECT ?, * FROM batch", [run_id])
    db.execute("DELETE FROM scores WHERE run_id = ?", [run_id])
    db.execute(
        """
        UPDATE runs SET revision = revision + 1, queries = now.queries, failed = now.failed,
            latency_p50 = latency[1], latency_p95 = latency[2]
        FROM (
            SELECT count(*) AS queries, count(*) FILTER (error <> '') AS failed,
                quantile_cont(seconds, [0.5, 0.95])
                    FILTER (error = '' AND isfinite(seconds)) AS latency
            FROM rankings WHERE run_id = $1
        ) now
        WHERE id = $1
        """,
        [run_id],
    )


def _number_results(db: Connection, run_id: int, results: Results) -> Ints:
    """Each result's number in the run. Those that it has not returned before are added."""
    numbers = np.full(len(results), -1, np.int32)
    count = value(db, "SELECT count(*) FROM results WHERE run_id = ?", [run_id])
    if count:
        same = " AND ".join(f"known.{c} IS NOT DISTINCT FROM batch.{c}" for c in _IDENTITY)
        with view(db, "batch", results.table.append_column("place", [np.arange(len(results))])):
            known = db.sql(
                f"SELECT place, number FROM batch JOIN results known ON {same} WHERE run_id = ?",
                params=[run_id],
            ).to_arrow_table()
        numbers[known["place"].to_numpy()] = known["number"].to_numpy()
    new = numbers < 0
    numbers[new] = np.arange(count, count + new.sum())
    added = results.table.filter(new).append_column("number", [numbers[new]])
    insert(db, "results", added.append_column("run_id", [np.full(len(added), run_id)]))
    return numbers


def load_results(db: Connection, run_id: int) -> Results:
    columns = ", ".join(f'"{name}"' for name in RESULT_COLUMNS.names)
    sql = f"SELECT {columns} FROM results WHERE run_id = ? ORDER BY number"
    return Results(db.sql(sql, params=[run_id]).to_arrow_table().cast(RESULT_COLUMNS))


def load_rankings(db: Connection, run_id: int, queries: Sequence[str] | None = None) -> Rankings:
    """All of the run's rankings, or those that it has of these query texts, in no set order."""
    table = _select(db, "*", run_id, queries)
    return Rankings(
        queries=table["query_text"].combine_chunks(),
        ranked=_matrix(table),
        results=load_results(db, run_id),
        top_scores=table["top_score"].to_numpy(),
        seconds=table["seconds"].to_numpy(),
        errors=table["error"].combine_chunks(),
    )


def load_ranked(db: Connection, run_id: int, queries: pa.Array) -> Ints:
    """The rankings of these query texts, in their order."""
    few = queries.to_pylist() if len(queries) <= 1000 else None
    table = _select(db, "query_text, results", run_id, few)
    if ((places := places_in(table, queries)) < 0).any():
        raise NotFoundError("The run has been deleted or replaced.")
    return _matrix(table)[places]


def places_in(table: pa.Table, queries: pa.Array) -> Ints:
    """Where each query text stands among a run's, or -1. As a rule they are in the same order."""
    if table["query_text"].combine_chunks().equals(queries):
        return np.arange(len(queries))
    return positions(queries, table["query_text"])


def outcome_table(db: Connection, run_id: int) -> pa.Table:
    """query_text, top_score and failed: all but the rankings themselves."""
    return _select(db, "query_text, top_score, error <> '' AS failed", run_id)


def retrieved_queries(
    db: Connection, run_id: int, queries: Sequence[str] | None = None
) -> dict[str, str]:
    """Each query text that the run has tried, with its error, or "" if it did not fail."""
    texts, errors = _select(db, "query_text, error", run_id, queries).to_pydict().values()
    return dict(zip(texts, errors, strict=True))


def _select(
    db: Connection, columns: str, run_id: int, queries: Sequence[str] | None = None
) -> pa.Table:
    sql = f"SELECT {columns} FROM rankings WHERE run_id = ?"
    if queries is None:
        return db.sql(sql, params=[run_id]).to_arrow_table()
    condition, wanted = one_of("query_text", queries)
    return db.sql(f"{sql} AND {condition}", params=[run_id, wanted]).to_arrow_table()


def _matrix(table: pa.Table) -> Ints:
    lists = table["results"].combine_chunks()
    return padded(lists.flatten().to_numpy(), pc.list_value_length(lists).to_numpy())
