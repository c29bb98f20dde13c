"""Tables as spreadsheets."""

import io
from datetime import datetime, time

from evalkit import limits
from evalkit.documents.archives import LOCKED, is_locked
from evalkit.documents.tables.padding import padded_numbers
from evalkit.documents.tables.table import HEADER_WITHIN, Line, cell_text
from evalkit.errors import InputError


def sheets(data: bytes) -> dict[str, list[Line]]:
    """The visible sheets that hold anything, by name. Call it in a `ParserProcess`."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

    if is_locked(data):
        raise InputError(LOCKED)
    padded = padded_numbers(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise InputError(LOCKED) from error
    found = {}
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
        limits.check(sheet.height - HEADER_WITHIN, limits.ROWS, f"rows in the sheet {about.name}")
        limits.check(sheet.height * sheet.width, limits.CELLS, f"cells in the sheet {about.name}")
        top, left = sheet.start or (0, 0)
        rows = [[_shown(cell) for cell in row] for row in sheet.to_python()]
        for row, column, text in padded.get(about.name, ()):
            rows[row - top][column - left] = text
        if lines := [(number, cells) for number, cells in enumerate(rows, top + 1) if any(cells)]:
            found[about.name] = lines
    return found


def _shown(cell: object) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return cell_text(cell)
