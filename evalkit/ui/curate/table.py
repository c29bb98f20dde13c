"""The table: one page of the rows that match, edited in place."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalkit.curation.editing import Fields
from evalkit.datasets.rows import CATEGORIES
from evalkit.errors import EvalkitError
from evalkit.store.browse import Order
from evalkit.store.datasets import Dataset
from evalkit.store.filters import Facets, RowFilter
from evalkit.ui.curate.ahead import read_soon
from evalkit.ui.curate.bulk import bulk_bar
from evalkit.ui.curate.cells import FIXED, SELECT, cells_of, fields_of, frame_of
from evalkit.ui.curate.empty import no_rows
from evalkit.ui.curate.filters import filter_bar
from evalkit.ui.curate.notices import reviewer, show_notice, tell, warn
from evalkit.ui.curate.touch import touched_sheet, watch_touch
from evalkit.ui.curate.undo import undo_offer
from evalkit.workspace import table
from evalkit.workspace.curation import Editor
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.table import Page

_TO_OPEN = "Click an id to open its row beside its evidence."


@dataclass(frozen=True)
class _Request:
    ws: OpenWorkspace
    dataset: Dataset
    wanted: RowFilter
    order: Order


@dataclass
class _Sheet:
    """A page as it was handed to the editor, which reports edits by position.

    Its rows stay put until the visitor asks for others, whatever a job adds meanwhile. A new
    widget takes the browser long to draw, so a page turn keeps one that nobody has touched. Such
    a widget's edits count only if the browser says that it was first touched on this very page.
    """

    number: int
    widget: int
    """The number of the first sheet that its widget showed."""
    pager: tuple[str, int]
    """The key of the page buttons, and the page that they started on."""
    rows: tuple[int, RowFilter, Order]
    page: Page
    editor: Editor
    outdated: bool = False
    turned: bool = False
    selected: tuple[str, ...] = ()
    saved: dict[tuple[int, str], Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"sheet_{self.widget}"

    @property
    def certain(self) -> bool:
        """Whether the positions that the widget reports can only mean this page's rows."""
        return self.number in (self.widget, touched_sheet())


def table_view(ws: OpenWorkspace, dataset: Dataset) -> None:
    sheet: _Sheet | None = st.session_state.get("sheet")
    if sheet and not (sheet.key in st.session_state and sheet.page.lines):
        sheet.outdated = True
    facets = table.facets(ws, dataset.name)
    wanted, order = filter_bar(facets, table.status_counts(ws, dataset.name))
    _table(_Request(ws, dataset, wanted, order), facets)


@st.fragment(key="table")
def _table(request: _Request, facets: Facets) -> None:
    ws, dataset, sheet = request.ws, request.dataset, _sheet(request)
    total = sheet.page.total
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        bulk_bar(sheet.editor, dataset, request.wanted, total, sheet.selected, facets.tags, _reload)
        if table.changed_by_others(ws, dataset.name, sheet.page.revision, reviewer()):
            st.button("Show the latest rows", on_click=_reload, icon=":material/refresh:")
        pager = st.container(width="stretch", horizontal=True, horizontal_alignment="right")
    undo_offer(ws, dataset.name, lambda _: _reload())
    if total or any(table.status_counts(ws, dataset.name).values()):
        _grid(request, facets, pager)
    else:
        show_notice()
        no_rows(dataset.name, "**This dataset has no rows.**")


@st.fragment
def _grid(request: _Request, facets: Facets, pager: DeltaGenerator) -> None:
    """All that a page turn draws anew."""
    left: _Sheet = st.session_state.sheet
    hint = _TO_OPEN if request.ws.read_only else f"Double-click a cell to edit it. {_TO_OPEN}"
    # Sent before the rows are read, it does not cost the browser a drawing of its own.
    show_notice(hint if left.page.total else "No row matches.")
    sheet = _sheet(request)
    frame = frame_of(sheet.page.lines)
    st.data_editor(
        frame,
        key=sheet.key,
        on_change=partial(_edited, sheet),
        column_config=_columns(sheet, facets),
        disabled=list(frame.columns) if request.ws.read_only else FIXED,
        hide_index=True,
        height=490 if len(frame) > 10 else "auto",
        placeholder="",
    )
    key, first = sheet.pager
    # Left to its own width, it would hide the middle one of three pages.
    turned = partial(_turned, sheet)
    pager.pagination(sheet.page.pages, default=first, width=340, key=key, on_change=turned)
    watch_touch(sheet.key, sheet.number, partial(_touched, sheet))
    if step := sheet.page.number - left.page.number:
        beyond = max(sheet.page.number + (1 if step > 0 else -1), 1)
        name = request.dataset.name
        read_soon(partial(table.page, request.ws, name, request.wanted, request.order, beyond))


def _sheet(request: _Request) -> _Sheet:
    state, ws, name = st.session_state, request.ws, request.dataset.name
    rows = (request.dataset.id, request.wanted, request.order)
    old: _Sheet | None = state.sheet if "sheet" in state and state.sheet.rows == rows else None
    if old and not old.outdated:
        return old
    number = state.get(old.pager[0], old.page.number) if old else 1
    page = table.page(ws, name, request.wanted, request.order, number)
    state.sheets = count = state.get("sheets", 0) + 1
    same_pages = old and old.page.pages == page.pages and old.pager[0] in state
    pager = old.pager if old and same_pages else (f"pager_{count}", page.number)
    editor = Editor(ws, name, reviewer(), page.revision)
    widget = old.widget if old and old.turned and _untouched(old) else count
    state.sheet = fresh = _Sheet(count, widget, pager, rows, page, editor)
    return fresh


def _untouched(sheet: _Sheet) -> bool:
    edits = st.session_state.get(sheet.key, {}).get("edited_rows")
    return touched_sheet() < sheet.widget and not edits


def _touched(sheet: _Sheet) -> None:
    """A cell that was opened as the page turned would now lie over another row."""
    if not sheet.certain and not _untouched(sheet):
        _reload()
        st.rerun("table")


def _reload() -> None:
    st.session_state.sheet.outdated = True


def _turned(sheet: _Sheet) -> None:
    sheet.outdated = sheet.turned = True
    if sheet.selected:
        st.rerun("table")


def _edited(sheet: _Sheet) -> None:
    edits = st.session_state[sheet.key]["edited_rows"]
    if not sheet.certain:
        warn("The page turned as you were editing, so that change was not saved.")
        _reload()
        st.rerun("table")
    before, lines = sheet.selected, sheet.page.lines
    sheet.selected = tuple(lines[int(n)].query_id for n in edits if edits[n].get(SELECT))
    _save(sheet, edits)
    if sheet.outdated or sheet.selected != before:
        st.rerun("table")


def _columns(sheet: _Sheet, facets: Facets) -> dict[str, Any]:
    """A column with no width would be measured by the browser at every page turn."""
    config = st.column_config
    statuses = ["unreviewed", "accepted", "rejected", *(x.status for x in sheet.page.lines)]
    categories = [*CATEGORIES, *facets.categories]
    opened = f"{sheet.key}_open"
    return {
        SELECT: config.CheckboxColumn(" ", width=36, pinned=True),
        "Id": config.ButtonColumn(
            width=70, type="tertiary", key=opened, on_click=partial(_open, sheet, opened)
        ),
        "Status": config.SelectboxColumn(
            options=list(dict.fromkeys(statuses)), required=True, width=95
        ),
        "Query": config.TextColumn(width=400, required=True),
        "Why dropped": config.TextColumn(width=260),
        "Answer": config.TextColumn(width=220),
        "Category": config.SelectboxColumn(options=list(dict.fromkeys(categories)), width=120),
        "Flags": config.TextColumn(width=150),
        "Tags": config.MultiselectColumn(options=facets.tags, accept_new_options=True, width=100),
        "Document": config.TextColumn(width=200),
        "Dimensions": config.TextColumn(width=260),
    }


def _open(sheet: _Sheet, key: str) -> None:
    if not sheet.certain:
        return
    st.query_params["row"] = sheet.page.lines[st.session_state[key]["row"]].query_id
    st.session_state.view = "Review"
    st.rerun()


def _save(sheet: _Sheet, edits: dict[int, dict[str, Any]]) -> None:
    """The editor reports all its edits each time. Save those that are new, and only those."""
    cells = {
        (int(number), column): value
        for number, edited in edits.items()
        for column, value in edited.items()
        if column != SELECT
    }
    # A cell that is typed back to what it was leaves the report.
    cells |= {
        (number, column): cells_of(sheet.page.lines[number])[column]
        for number, column in sheet.saved.keys() - cells.keys()
    }
    fresh = {cell: value for cell, value in cells.items() if sheet.saved.get(cell, ...) != value}
    changes: dict[str, Fields] = {}
    for (number, column), value in fresh.items():
        line = sheet.page.lines[number]
        changes.setdefault(line.query_id, {}).update(fields_of(line, column, value))
    if not changes:
        return
    try:
        knock_on = sheet.editor.edit(changes)
    except EvalkitError as error:
        typed = [f"“{value}”" for value in fresh.values() if value and isinstance(value, str)]
        warn(f"{error} You had typed {', '.join(typed[:3])}." if typed else str(error))
        _reload()
        return
    sheet.saved |= fresh
    tell(f"Saved {', '.join(list(changes)[:10])}.")
    if knock_on:
        _reload()
