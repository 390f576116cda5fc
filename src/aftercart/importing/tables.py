"""A file's rows, from its header on. The header is what shows the separator, the sheet and the layout."""

import csv
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook

from aftercart.errors import InvalidInput
from aftercart.importing.mapping import REQUIRED, Column, Mapping

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_BYTES, MAX_WORKBOOK_BYTES = 2**31, 2**29
_HEADER_WITHIN, _SAMPLE, EXACT_DIGITS = 50, 2**18, 15
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]

Rows = Iterator[tuple[int, Sequence[str]]]
"""Each with the number that a spreadsheet shows for it."""


@dataclass
class Table:
    mapping: Mapping
    header: Sequence[str]
    places: dict[Column, list[list[int]]]
    rows: Rows


@contextmanager
def open_table(path: Path, given: Mapping) -> Iterator[Table]:
    try:
        with path.open("rb") as file:
            if path.stat().st_size > MAX_BYTES:
                raise InvalidInput(f"{path} is larger than 2 GiB. Export a shorter period at a time.")
            yield _table(
                path, (_sheets if path.suffix.lower() in WORKBOOKS else _separations)(path, file, given), given
            )
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}") from error
    except (UnicodeError, LookupError) as error:
        if isinstance(error, KeyError | IndexError):
            raise
        raise InvalidInput(f"{path} is not text in one encoding. Save it as UTF-8, or set encoding: {error}") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InvalidInput(f"{path} is not a workbook that can be read: {error}") from error


def _table(path: Path, readings: Iterable[tuple[str, Callable[[], Rows]]], given: Mapping) -> Table:
    """The reading and the layout under which one of the first rows names the most columns."""
    candidates, tried = given.candidates(), []
    for part, read in readings:
        for number, row in _first(read()):
            for name, mapping in candidates.items():
                if places := mapping.find(row):
                    tried.append((all(it in places for it in REQUIRED), len(places), part, number, row, name, read))
    if not tried or max(it[1] for it in tried) < 2:
        known = ", ".join(candidates)
        raise InvalidInput(f"{path} has no row of column titles that fits {known}. See docs/exports.md for a mapping.")
    is_whole, _, part, number, header, name, read = max(tried, key=lambda it: it[:2])
    mapping, places = candidates[name], candidates[name].find(header)
    named = [field for field in mapping.columns if field in given.columns]
    if lacking := [field for field in dict.fromkeys((*REQUIRED, *named)) if field not in places]:
        titles = "; ".join(f"{it} ({' or '.join(mapping.columns.get(it, ['not mapped']))})" for it in lacking)
        raise InvalidInput(f"{path}, row {number}, is most like {name}, but has no column for: {titles}.")
    if path.suffix.lower() in WORKBOOKS and (others := {it[2] for it in tried if it[0] and is_whole} - {part}):
        raise InvalidInput(f"{path} has orders on the sheets {part} and {min(others)}. Set sheet to one of them.")
    return Table(mapping, header, places, (row for row in read() if row[0] > number))


def _first(rows: Rows) -> Rows:
    try:
        yield from islice((row for row in rows if any(row[1])), _HEADER_WITHIN)
    except InvalidInput:
        return  # not with this separator; with the right one it is reported when the rows are read


def _separations(path: Path, file: BinaryIO, given: Mapping) -> Iterator[tuple[str, Callable[[], Rows]]]:
    if file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise InvalidInput(f"{path} is a workbook or an archive. Unpack it, or give it its own ending, such as .xlsx.")
    file.seek(0)
    # The first stretch that is not plain ASCII is the first that says anything about the encoding.
    blocks = iter(lambda: file.read(_SAMPLE) + file.readline(_SAMPLE), b"")
    sample = next((block for block in blocks if not block.isascii()), b"")
    sample = sample[: sample.rfind(b"\n")] if file.read(1) else sample
    # Text that is valid as UTF-8 is UTF-8, however much more like a language it would look in another encoding.
    matches = sorted(from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1), key=lambda it: it.encoding != "utf_8")
    encoding = given.encoding or (matches[0].encoding if matches else "utf_8")

    def read(separator: str) -> Rows:
        number = 0
        with path.open(encoding=encoding, newline="") as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            try:
                for number, row in enumerate(
                    csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True), 1
                ):
                    yield number, row
            except csv.Error as error:
                raise InvalidInput(
                    f"{path}, row {number + 1}: a quotation mark is not closed, or is out of place ({error})."
                ) from error

    return ((separator, partial(read, separator)) for separator in ",;\t|")


def _sheets(path: Path, file: BinaryIO, given: Mapping) -> Iterator[tuple[str, Callable[[], Rows]]]:
    sizes = [it.file_size for it in zipfile.ZipFile(file).infolist()] if zipfile.is_zipfile(file) else []
    if sum(sizes) > MAX_WORKBOOK_BYTES:
        raise InvalidInput(f"{path} holds over 512 MiB once unpacked. Save it as CSV, which is read a row at a time.")
    workbook = CalamineWorkbook.from_path(path)
    if given.sheet and given.sheet not in workbook.sheet_names:
        raise InvalidInput(f"{path} has no sheet {given.sheet}, only {', '.join(workbook.sheet_names)}.")

    def read(rows: Callable[[], Iterator[Sequence[object]]]) -> Rows:
        return enumerate(([cell if type(cell) is str else _text(cell) for cell in row] for row in rows()), 1)

    for name in [given.sheet] if given.sheet else workbook.sheet_names:
        if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).height:
            yield name, partial(read, sheet.iter_rows)


def _text(cell: object) -> str:
    """A number is written so that its decimal point is plain, and so that one that has lost digits shows it."""
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        if abs(cell) >= 10**EXACT_DIGITS:
            return f"{cell:.2E}"
        return str(int(cell)) if cell == int(cell) else f"{cell:.6f}"
    return cell.isoformat() if isinstance(cell, date) else str(cell)
