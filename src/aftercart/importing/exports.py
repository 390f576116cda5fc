"""Importing an export: read it all, check it all, and only then write."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile

from aftercart.connectors.loading import Batch, load_exported
from aftercart.connectors.rows import customer_row, order_row
from aftercart.errors import InvalidInput
from aftercart.importing.cells import Cells
from aftercart.importing.fields import Fields
from aftercart.importing.mapping import Mapping
from aftercart.importing.orders import Builder
from aftercart.importing.problems import Problems
from aftercart.importing.staging import Row, Staged
from aftercart.importing.tables import EXACT_DIGITS, open_table
from aftercart.store.database import Database

Progress = Callable[[str, int, int | None], None]
"""Is told the stage, how far it has got, and out of how many if that is known."""

_BATCH = 1000


def import_export(
    database: Database, path: Path, given: Mapping, zone: tzinfo, now: datetime, progress: Progress
) -> int:
    with open_table(path, given) as table:
        problems = Problems(path, table)
        staged = Staged(table, problems, lambda rows: progress("Reading rows", rows, None))
    # The rows wait on disk, so that the shop's database is locked only while they are written.
    with closing(staged), TemporaryFile() as ready:
        total, builder = (
            staged.count(),
            Builder(table.mapping, Fields(Cells(table.mapping, zone, staged.values), problems)),
        )
        orders, starts = _with_whole_ids(staged.orders(), problems), range(0, total, _BATCH)
        for start in starts:
            progress("Checking orders", start, total)
            batch = Batch([], [])
            for order, customer in filter(None, map(builder.build, islice(orders, _BATCH))):
                batch.orders.append(order_row(order))
                batch.customers.append(customer_row(customer))
            pickle.dump(batch, ready)
        next(orders, None)
        problems.raise_any()
        if not total:
            raise InvalidInput(f"{path} has column titles and no orders.")
        ready.seek(0)

        def batches() -> Iterator[Batch]:
            for start in starts:
                progress("Saving", start, total)
                yield pickle.load(ready)

        return load_exported(database, batches(), now)


def _with_whole_ids(orders: Iterator[list[Row]], problems: Problems) -> Iterator[list[Row]]:
    """A spreadsheet keeps 15 digits of a number and writes zeros for the rest. One such id may be chance."""
    rounded, whole = list[Row](), False
    for rows in orders:
        if len(order := rows[0].cells["order"]) > EXACT_DIGITS + 1 and order.isdecimal():
            whole = whole or bool(order[EXACT_DIGITS:].strip("0"))
            rounded = rounded or rows[:1]
        yield rows
    if rounded and not whole:
        cause = (
            "a spreadsheet has turned the last digits of every id into zeros. Export again, and do not save it there"
        )
        problems.add(rounded[0].number, "order", cause, rounded[0].cells["order"])
