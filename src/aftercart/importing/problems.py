"""What is wrong with a table, by row and by the column's own title."""

from pathlib import Path

from aftercart.errors import InvalidInput
from aftercart.importing.tables import Table

_SHOWN, _ENOUGH = 10, 1000


class Problems:
    def __init__(self, path: Path, table: Table) -> None:
        self._path, self._found = path, list[tuple[int, str, str]]()
        self._titles = {str(field): table.header[places[0][0]].strip() for field, places in table.places.items()}

    def add(self, row: int, field: str | None, cause: str, value: str = "") -> None:
        where = "".join(
            (f"row {row}", f", {self._titles.get(field, field)}" if field else "", f" {value[:60]!r}" * bool(value))
        )
        self._found.append((row, where, cause))
        if len(self._found) >= _ENOUGH:
            self.raise_any()

    def raise_any(self) -> None:
        """Each cause once, at its first row."""
        causes: dict[str, list[str]] = {}
        for _, where, cause in sorted(self._found):
            causes.setdefault(cause, []).append(where)
        lines = [
            f"  {rows[0]}: {cause}.{f' Likewise in {len(rows) - 1} more.' * (len(rows) > 1)}"
            for cause, rows in causes.items()
        ]
        if lines:
            more = ["  And others."] * (len(lines) > _SHOWN or len(self._found) >= _ENOUGH)
            raise InvalidInput(
                "\n".join([f"{self._path} cannot be imported, so nothing was changed:", *lines[:_SHOWN], *more])
            )
