"""What a dataset's counted rows are made of."""

from collections import defaultdict

from evalkit.datasets.rows import COUNTED
from evalkit.store.database import Connection
from evalkit.store.filters import DOCUMENTS_OF_ROW

_COUNTED = f"current_rows WHERE dataset_id = $1 AND status IN {COUNTED}"


def category_counts(db: Connection, dataset_id: int) -> dict[str, int]:
    sql = f"SELECT category, count(*) FROM {_COUNTED} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(sql, [dataset_id]).fetchall())


def dimension_counts(db: Connection, dataset_id: int) -> dict[str, dict[str, int]]:
    found = db.execute(
        "SELECT name, value, count(*) FROM (SELECT unnest(map_keys(dimensions)) AS name, "
        f"unnest(map_values(dimensions)) AS value FROM {_COUNTED}) "
        "GROUP BY ALL ORDER BY name, 3 DESC, value",
        [dataset_id],
    ).fetchall()
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for name, value, count in found:
        counts[name][value] = count
    return dict(counts)


def flag_counts(db: Connection, dataset_id: int) -> dict[str, int]:
    """Among the rows that nobody has reviewed."""
    found = db.execute(
        "SELECT name, count(*) FROM flags JOIN current_rows USING (dataset_id, query_id) "
        "WHERE dataset_id = ? AND status = 'unreviewed' GROUP BY 1 ORDER BY 2 DESC, 1",
        [dataset_id],
    ).fetchall()
    return dict(found)


def document_counts(db: Connection, dataset_id: int, corpus_id: int) -> list[tuple[str, str, int]]:
    """(id, name, rows) for each document of the corpus: the least covered, largest ones first."""
    return db.execute(
        f"""
        SELECT id, coalesce(own_id, source), coalesce(n, 0)
        FROM current_documents JOIN documents ON id = document_id LEFT JOIN (
            SELECT id, count(*) AS n
            FROM (SELECT unnest({DOCUMENTS_OF_ROW}) AS id FROM {_COUNTED}) GROUP BY id
        ) USING (id)
        WHERE corpus_id = $2 ORDER BY 3, characters DESC, 2
        """,
        [dataset_id, corpus_id],
    ).fetchall()


def sample_ids(db: Connection, dataset_id: int, size: int) -> list[str]:
    """The same rows each time, from all over the dataset."""
    sql = f"SELECT query_id FROM {_COUNTED} ORDER BY hash(position) LIMIT {size:d}"
    return [query_id for (query_id,) in db.execute(sql, [dataset_id]).fetchall()]
