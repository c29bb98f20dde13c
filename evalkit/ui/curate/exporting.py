"""Export: a dataset as a file to download."""

import streamlit as st

from evalkit.datasets.formats.writing import FORMATS
from evalkit.store.datasets import Dataset
from evalkit.ui import shell
from evalkit.ui.curate.notices import show_notice
from evalkit.ui.text import file_stem, literal
from evalkit.wording import count
from evalkit.workspace import exporting
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.table import status_counts

_ROWS = {"kept": "Accepted and unreviewed", "accepted": "Accepted only", "all": "Rejected ones too"}


def export_panel(ws: OpenWorkspace, dataset: Dataset) -> None:
    show_notice("Take the rows to a spreadsheet, a colleague or another tool.")
    left, right = st.columns([3, 2])
    format = left.radio(
        "Format",
        list(FORMATS),
        format_func=lambda name: FORMATS[name].title,
        captions=[literal(each.about) for each in FORMATS.values()],
        **shell.kept("export_format"),
    )
    rows = right.radio(
        "Rows", list(_ROWS), format_func=_ROWS.__getitem__, **shell.kept("export_rows")
    )
    counts = status_counts(ws, dataset.name)
    total = sum(counts[status] for status in exporting.ROWS[rows])
    tool = f"-{format}" if format in ("beir", "ragas", "deepeval") else ""
    right.download_button(
        f"Download {count(total, 'row')}",
        lambda: exporting.export_bytes(ws, dataset.name, format, rows),
        f"{file_stem(dataset.name)}{tool}{FORMATS[format].suffix}",
        type="primary",
        icon=":material/download:",
        on_click="ignore",
        disabled=not total,
    )
