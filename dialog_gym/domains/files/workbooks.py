"""Sheets of Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from dialog_gym.common.spelling import as_text
from dialog_gym.domains.files.grids import Record, read_grid
from dialog_gym.domains.files.reading import check_file, choose_table
from dialog_gym.domains.limits import MAX_CELLS, MAX_TABLE_BYTES, MAX_UNPACKED_BYTES, check_limit
from dialog_gym.domains.notations.base import words_of
from dialog_gym.domains.table import Table

ZIP_CODE_WORDS = frozenset(["zip", "zipcode", "postcode", "postal", "plz"])


def read_workbook(path: Path, expected: Collection[str], name: str | None) -> Table:
    """Return the rows of the named sheet, or of the only visible sheet that holds a table."""
    check_file(path, MAX_TABLE_BYTES)
    try:
        _check_unpacked_size(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            # The library can't read OpenDocument's merged cells.
            has_merges = path.suffix.lower() != ".ods"
            sheet = _choose_sheet(workbook, name, has_merges)
            table = read_grid(_records(sheet, has_merges), expected, "row")
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(f"it can't be read as a workbook: {error}") from None
    _restore_zip_codes(table)
    return table


def _check_unpacked_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_limit(size, MAX_UNPACKED_BYTES, "bytes once the workbook is unpacked")


def _choose_sheet(workbook: CalamineWorkbook, name: str | None, has_merges: bool) -> CalamineSheet:
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in sheets]
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    loaded = {
        each: workbook.get_sheet_by_name(each, load_merged_cells=has_merges)
        for each in (visible or names if name is None else [choose_table(names, name)])
    }
    # A sheet of notes has a single column, and a spare sheet has nothing.
    filled = [each for each, sheet in loaded.items() if sheet.height > 1]
    wide = [each for each in filled if loaded[each].width > 1]
    return loaded[choose_table(names, name, wide or filled or list(loaded)[:1])]


def _records(sheet: CalamineSheet, has_merges: bool) -> Iterator[Record]:
    """Yield each row that isn't blank, with its number as the spreadsheet shows it."""
    if sheet.start is None:
        return
    check_limit(sheet.height * sheet.width, MAX_CELLS, "cells up to the sheet's last filled one")
    top, left = sheet.start
    grid: list[list[Any]] = sheet.to_python(preserve_errors=True)
    # A cell that is merged down over several rows holds the value of each of them.
    for (first, column), (last, _) in sheet.merged_cell_ranges if has_merges else ():
        if 0 <= first - top < len(grid) and 0 <= column - left < sheet.width:
            for cells in grid[first - top + 1 : last - top + 1]:
                if any(cell != "" for cell in cells):
                    cells[column - left] = grid[first - top][column - left]
    for number, cells in enumerate(grid, top + 1):
        if CellError in map(type, cells):
            cells = [cell.value if isinstance(cell, CellError) else cell for cell in cells]
        if any(map(str.strip, map(str, cells))):
            yield number, cells


def _restore_zip_codes(table: Table) -> None:
    """Give zip codes back their leading zeros, which a sheet keeps only in a cell's format."""
    rows: Any = table.rows
    for heading in rows[0] if rows else ():
        if not ZIP_CODE_WORDS.isdisjoint(words_of(heading)):
            codes = [as_text(row[heading]) for row in rows]
            length = max((len(code) for code in codes if code.isdecimal()), default=0)
            for row, code in zip(rows, codes, strict=True):
                if isinstance(row[heading], int | float) and length <= 5:
                    row[heading] = code.zfill(length)
