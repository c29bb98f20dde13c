"""Exporting a dataset, as bytes to download or to a file."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evalkit.datasets.dataset import EvaluationDataset
from evalkit.datasets.formats.writing import FORMATS, Exportable, Format, beir_files
from evalkit.datasets.rows import COUNTED, Status
from evalkit.errors import InputError
from evalkit.store.corpora import corpus_by_id
from evalkit.store.datasets import get_dataset
from evalkit.store.rows import ALL_STATUSES, load_rows
from evalkit.workspace import corpora
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.garbage import uncollected
from evalkit.workspace.saving import save_file

ROWS: dict[str, Sequence[Status]] = {
    "kept": COUNTED,
    "accepted": ("accepted",),
    "all": ALL_STATUSES,
}
"""Which rows to export. `kept` are those that count in runs: accepted or not yet reviewed."""


@dataclass(frozen=True, slots=True)
class Exported:
    dataset: str
    format: str
    rows: int
    path: str


@uncollected()
def evaluation_dataset(ws: OpenWorkspace, dataset: str, rows: str = "kept") -> EvaluationDataset:
    """What the `json` format holds."""
    return _exportable(ws, dataset, FORMATS["json"], rows).whole()


@uncollected()
def export_bytes(ws: OpenWorkspace, dataset: str, format: str, rows: str = "kept") -> bytes:
    chosen = _format(format)
    return chosen.write(_exportable(ws, dataset, chosen, rows))


@uncollected()
def export_dataset(
    ws: OpenWorkspace,
    dataset: str,
    output: str | os.PathLike[str],
    format: str | None = None,
    *,
    rows: str = "kept",
) -> Exported:
    """By default, in the format that the output's name implies. BEIR is a folder or a .zip."""
    path = Path(output).expanduser()
    suffix = path.suffix.lower()
    format = format or next((name for name, f in FORMATS.items() if f.suffix == suffix), None)
    if format is None:
        raise InputError(f"Say which format to write: {', '.join(FORMATS)}.")
    chosen = _format(format)
    exportable = _exportable(ws, dataset, chosen, rows)
    if chosen is FORMATS["beir"] and suffix != chosen.suffix:
        files = {path / name: data for name, data in beir_files(exportable).items()}
    else:
        files = {path: chosen.write(exportable)}
    for file, data in files.items():
        save_file(file, data)
    return Exported(dataset, format.lower(), len(exportable.rows), str(path))


def _format(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise InputError(f"There is no format '{name}'. The formats are: {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def _exportable(ws: OpenWorkspace, dataset: str, format: Format, rows: str) -> Exportable:
    if rows not in ROWS:
        raise InputError(f"The rows to export are one of {', '.join(ROWS)}, not '{rows}'.")
    with ws.read() as db:
        found = get_dataset(db, dataset)
        loaded = load_rows(db, found.id, ROWS[rows], judged=format.pooled)
        corpus = corpus_by_id(db, found.corpus_id) if found.corpus_id else None
    if not loaded:
        which = "" if rows == "all" else f"{rows} "
        raise InputError(f"The dataset '{dataset}' has no {which}rows.")
    if corpus is None:
        return Exportable(dataset, loaded, (), ())
    documents = corpora.documents(ws, corpus, corpus.version)
    return Exportable(
        dataset, loaded, documents, corpora.chunks(ws, corpus, version=corpus.version)
    )
