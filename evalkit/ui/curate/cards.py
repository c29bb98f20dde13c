"""A row and its passages as HTML. One element draws far faster than a dozen, and stays literal."""

from collections.abc import Sequence
from html import escape
from urllib.parse import urlencode

from evalkit import wording
from evalkit.curation.excerpts import Excerpt
from evalkit.curation.flags import TITLES, Flag
from evalkit.datasets.rows import QueryExample
from evalkit.ui.text import marked

# Translucent, so that they suit the light theme and the dark one.
_TINTS = {
    "accepted": "rgba(0,158,115,.22)",
    "rejected": "rgba(213,94,0,.22)",
    "dropped": "rgba(213,94,0,.22)",
}
_GREY = "rgba(140,140,140,.14)"
_PANEL = (
    "border:1px solid rgba(140,140,140,.3);border-radius:.5rem;padding:1rem 1.2rem;overflow:hidden"
)
_NOTE = (
    "border-left:3px solid #E69F00;background:rgba(230,159,0,.1);padding:.4rem .7rem;"
    "border-radius:0 .3rem .3rem 0;font-size:.9rem;overflow-wrap:anywhere"
)
_QUIET = "opacity:.7;font-size:.875rem;overflow-wrap:anywhere"


def status_line(message: str, grave: bool, done: int, total: int) -> str:
    """What came of the last change, and the progress."""
    one_line = "white-space:nowrap;overflow:hidden;text-overflow:ellipsis"
    notice = (
        f'<div role="alert" style="{_NOTE}">{escape(message)}</div>'
        if grave
        else f'<div role="status" style="{_QUIET};{one_line}">{escape(message)}</div>'
    )
    filled = f"{100 * done / max(total, 1):.1f}%"
    bar = f"linear-gradient(to right,#009E73 {filled},{_GREY} {filled})"
    return (
        '<div style="display:flex;gap:.8rem;align-items:center">'
        f'<div style="flex:1;min-width:0">{notice}</div>'
        f'<div style="{_QUIET}">{done:,} of {total:,} reviewed</div>'
        f'<div style="width:12rem;height:.45rem;border-radius:1rem;background:{bar}"></div></div>'
    )


def side_by_side(left: str, right: str) -> str:
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:1rem;align-items:flex-start">'
        f'<div style="flex:2 1 18rem;min-width:0">{left}</div>'
        f'<div style="flex:3 1 24rem;min-width:0">{right}</div></div>'
    )


def row_card(row: QueryExample, dataset: str, flags: Sequence[Flag] = ()) -> str:
    address = escape(urlencode({"dataset": dataset, "row": row.query_id}))
    link = f'<a data-row href="?{address}" target="_blank" style="color:inherit">'
    chips = [_chip(row.status, _TINTS[row.status])] if row.status in _TINTS else []
    chips += [_chip(row.category)] if row.category else []
    chips += [_chip(f"{name}: {value}") for name, value in row.dimensions.items()]
    chips += [_chip(f"#{tag}") for tag in row.tags]
    return panel(
        f'<div style="{_QUIET}">{link}{escape(row.query_id)}</a>{_origin(row)}</div>',
        query(row.query_text),
        _answers(row),
        f'<div style="display:flex;flex-wrap:wrap;gap:.35rem">{"".join(chips)}</div>' * bool(chips),
        notes(row, flags),
    )


def notes(row: QueryExample, flags: Sequence[Flag]) -> str:
    """What is doubtful about a row, if anything."""
    found = [_note(TITLES[flag.name], flag.detail) for flag in flags]
    found += [_note("Dropped", row.drop_reason)] if row.drop_reason else []
    return _stack(found) if found else ""


def query(text: str) -> str:
    style = "font-size:1.3rem;font-weight:600;line-height:1.35;overflow-wrap:anywhere"
    return f'<div data-query dir="auto" style="{style};white-space:pre-wrap">{escape(text)}</div>'


def evidence_cards(row: QueryExample, excerpts: Sequence[Excerpt]) -> str:
    """The passages with the row's evidence highlighted, or why there is none."""
    evidence = row.evidence
    cards = [panel(quiet(_caption(row, each)), _text(each, row)) for each in excerpts]
    outside = [label.outside_id for label in evidence if label.outside_id]
    if outside:
        cards.append(panel(quiet("Relevant ids in your own index"), marked(", ".join(outside))))
    if row.expected_context and not cards:
        cards.append(
            panel(quiet("Reference text, not in the corpus"), marked(row.expected_context))
        )
    if not cards:
        cards.append(panel(quiet(_why_none(row))))
    elif len(evidence) > len(excerpts) + len(outside):
        cards.append(quiet(f"{wording.count(len(evidence), 'piece')} of evidence in all."))
    return _stack(cards)


def panel(*parts: str) -> str:
    return f'<div style="{_PANEL}">{_stack(parts)}</div>'


def quiet(text: str) -> str:
    return f'<div dir="auto" style="{_QUIET}">{escape(text)}</div>'


def _stack(parts: Sequence[str]) -> str:
    return f'<div style="display:flex;flex-direction:column;gap:.7rem">{"".join(parts)}</div>'


def _text(excerpt: Excerpt, row: QueryExample) -> str:
    return marked(excerpt.passage.text, excerpt.highlights(row.evidence))


def _caption(row: QueryExample, excerpt: Excerpt) -> str:
    if not row.evidence:
        aim = "which should not answer it" if row.answerable is False else "with no evidence marked"
        return f"{excerpt.place} · written from this passage, {aim}"
    if any(x.stale and x.document_id == excerpt.passage.document_id for x in row.evidence):
        return f"{excerpt.place} · as it was before it changed"
    return f"{excerpt.place} · the whole document" if excerpt.whole_document else excerpt.place


def _why_none(row: QueryExample) -> str:
    if row.answerable is False:
        return "No passage should answer this query. Evidence shows the closest ones."
    return "This row has no evidence yet. Find some under Evidence, or let Compare judge its runs."


def _answers(row: QueryExample) -> str:
    if row.answerable is False:
        return quiet("Unanswerable: the documents should not hold an answer.")
    if not row.expected_answers:
        return ""
    return f"<div>{quiet('Answer')}{''.join(map(marked, row.expected_answers))}</div>"


def _origin(row: QueryExample) -> str:
    source = row.provenance
    origin = f"written by {source.model}" if source.model else source.file and f"from {source.file}"
    return escape(origin and f" · {origin}")


def _chip(text: str, tint: str = _GREY) -> str:
    style = f"background:{tint};border-radius:1rem;padding:.1rem .6rem;font-size:.85rem"
    return f'<span dir="auto" style="{style};overflow-wrap:anywhere">{escape(text)}</span>'


def _note(title: str, detail: str) -> str:
    return f'<div style="{_NOTE}"><b>{title}.</b> {escape(detail)}</div>'
