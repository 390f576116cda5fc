"""Reading one field of one row, so that a fault is reported with its place."""

import re
from collections.abc import Callable
from typing import TypeVar

from aftercart.importing.cells import CellError, Cells
from aftercart.importing.problems import Problems
from aftercart.importing.staging import Row

T = TypeVar("T")

_MAY_BE_NEGATIVE = ("refunded", "outstanding", "line_discount")
_WEIGHTS = ("price", "line_total")
"""They only share out what was paid, so a unit cost of 8.333333 can be rounded."""


class Reported(Exception):
    """The order cannot be built, and the problems say why."""


class Fields:
    def __init__(self, cells: Cells, problems: Problems) -> None:
        self.cells, self._problems = cells, problems

    def read(self, row: Row, field: str, parse: Callable[..., T], *more: object, needed: bool = False) -> T | None:
        if (text := row.cells.get(field)) is None:
            if needed:
                raise self.fail(row, field, "it is empty, or the file has no such column")
            return None
        try:
            return parse(text, *more)
        except CellError as error:
            raise self.fail(row, field, str(error)) from error

    def amount(self, row: Row, field: str, currency: str, *, needed: bool = False) -> int:
        if (text := row.cells.get(field)) is None and not needed:
            return 0
        if text and not text[0].isdigit() and field not in _MAY_BE_NEGATIVE and re.match(r"\D*[-−(]", text):
            raise self.fail(row, field, "it is below zero")
        return self.read(row, field, self.cells.amount, currency, field in _WEIGHTS, needed=needed) or 0

    def fail(self, row: Row, field: str, cause: str, *, shown: bool = True) -> Reported:
        self._problems.add(row.number, field, cause, row.cells.get(field, "") * shown)
        return Reported()
