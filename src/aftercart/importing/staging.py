"""A table's rows, gathered by order in a temporary database. They may be in any order, and too many for memory."""

import marshal
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from aftercart.importing.cells import cleaned
from aftercart.importing.mapping import PACKED_APART, key_of
from aftercart.importing.problems import Problems
from aftercart.importing.tables import Table

_TOLD_EVERY = 5000


class Row(NamedTuple):
    number: int
    cells: dict[str, str]
    """By field. An empty one is left out."""


class Staged:
    def __init__(self, table: Table, problems: Problems, progress: Callable[[int], None]) -> None:
        self._database = sqlite3.connect("")  # a file that no other process can see, gone when it is closed
        try:
            self._database.execute("CREATE TABLE rows (id TEXT, number INTEGER PRIMARY KEY, cells BLOB)")
            self._database.executemany("INSERT INTO rows VALUES (?, ?, ?)", _picked(table, problems, progress))
        except BaseException:
            self.close()
            raise

    def count(self) -> int:
        return int(self._database.execute("SELECT count(DISTINCT id) FROM rows").fetchone()[0])

    def orders(self) -> Iterator[list[Row]]:
        found = self._database.execute("SELECT id, number, cells FROM rows ORDER BY id, number")
        for _, rows in groupby(found, itemgetter(0)):
            yield [Row(number, marshal.loads(cells)) for _, number, cells in rows]

    def values(self, fields: Iterable[str]) -> Iterator[str]:
        for (packed,) in self._database.execute("SELECT cells FROM rows"):
            cells = marshal.loads(packed)
            yield from (cells[field] for field in fields if field in cells)

    def close(self) -> None:
        self._database.close()


def _picked(table: Table, problems: Problems, progress: Callable[[int], None]) -> Iterator[tuple[str, int, bytes]]:
    """Only the mapped columns are kept, so a cost price never reaches the home."""
    width, order_title = len(table.header), key_of(table.header[table.places["order"][0][0]])
    # Later alternatives first, so that an earlier one with a value replaces them.
    wanted = [(field, places) for field, options in table.places.items() for places in reversed(options)]
    short: list[int] = []
    number = count = 0
    for count, (number, row) in enumerate((it for it in table.rows if any(it[1])), 1):
        short = [*short[-1:], number] if len(row) < width else short
        if count % _TOLD_EVERY == 0:
            progress(count)
        if len(row) > width and any(map(str.strip, row[width:])):
            problems.add(
                number, None, f"it has {len(row)} cells under {width} titles. A separator in a value needs quotes"
            )
            continue
        cells = {}
        row = [*row, *[""] * (width - len(row))] if len(row) < width else row
        for field, places in wanted:
            if len(places) == 1:
                value = (raw := row[places[0]]) and cleaned(raw)
            else:
                value = (PACKED_APART if field == "packed_items" else " ").join(
                    filter(None, (cleaned(row[n]) for n in places))
                )
            if value:
                cells[field] = value
        order = cells.get("order", "").removeprefix("#").strip()
        if not cells or (not order[-1:].isdigit() and order and key_of(order) == order_title):
            continue  # an empty row, or the titles again where two files were joined
        if not order:
            problems.add(number, "order", "it is empty")
        else:
            yield order, number, marshal.dumps(cells | {"order": order})
    # Some programs leave out every row's empty last cells. Only the last row's means that the file was cut off.
    if short == [number] and count > 1:
        problems.add(number, None, "the file ends in the middle of this row")
