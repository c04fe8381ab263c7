"""The cells of a spreadsheet, as text."""

import csv
import io
import warnings
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from gesticulate.errors import GesticulateError
from gesticulate.files import check_readable, read_text

MAX_ROWS, MAX_COLUMNS = 100_000, 100


def excel_rows(path: Path) -> list[list[str]]:
    """Those of its first sheet."""
    from openpyxl import load_workbook

    check_readable(path)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            page = load_workbook(file, read_only=True, data_only=True).worksheets[0]
            rows = islice(page.iter_rows(max_col=MAX_COLUMNS, values_only=True), MAX_ROWS + 1)
            return [["" if cell is None else str(cell).strip() for cell in row] for row in rows]
    except Exception as error:  # zip, XML and openpyxl's own errors share no narrower base
        raise GesticulateError(f"cannot read {path}: it is damaged or no Excel file") from error


def records(path: Path, headings: Collection[str]) -> list[tuple[int, dict[str, str]]]:
    """The number of each row below the header of a CSV or XLSX file, with its filled cells.

    The header is the row, among the first 50, with the most of the `headings`. Cells are keyed by
    their heading in lower case, with underscores for spaces, and other columns are left out.
    """

    def keys(row: list[str]) -> list[str]:
        return ["_".join(cell.lower().replace("-", " ").split()) for cell in row]

    def known(row: list[str]) -> int:
        return len({*keys(row)}.intersection(headings))

    readings = [excel_rows(path)] if path.suffix.lower() == ".xlsx" else _csv_readings(path)
    rows = max(readings, key=lambda rows: max(map(known, rows[:50]), default=0))
    if len(rows) > MAX_ROWS:
        raise GesticulateError(f"{path} has over {MAX_ROWS:,} rows")
    header = max(rows[:50], key=known, default=[])
    if not known(header):
        raise GesticulateError(f"{path} has no header with any of: {', '.join(headings)}")
    names, first, found = keys(header), rows.index(header) + 1, []
    if twice := [name for name in headings if names.count(name) > 1]:
        raise GesticulateError(f"{path} has two columns called {twice[0]}")
    for number, row in enumerate(rows[first:], start=first + 1):
        if any(cell.strip() for cell in row[len(names) :]):
            raise GesticulateError(f"{path}, row {number}: it has more cells than the header")
        pairs = zip(names, map(str.strip, row), strict=False)
        cells = {name: cell for name, cell in pairs if cell and name in headings}
        if cells and keys(row) != names:
            found.append((number, cells))
    return found


def _csv_readings(path: Path) -> list[list[list[str]]]:
    """Its rows, by each of the usual separators."""
    text = read_text(path)
    try:
        return [
            list(csv.reader(io.StringIO(text, None), delimiter=mark, skipinitialspace=True))
            for mark in ",;\t|"
        ]
    except csv.Error as error:
        raise GesticulateError(f"cannot read {path}: {error}") from error
