"""What can be imported: a snapshot, which is a shop by itself, or an export, which is a copy of one."""

from collections import abc
from datetime import datetime, tzinfo
from os import PathLike
from pathlib import Path
from typing import Any

from aftercart.connectors.loading import load
from aftercart.domain.snapshot import Snapshot
from aftercart.errors import InvalidInput
from aftercart.files import read_json, read_toml, validate
from aftercart.importing.exports import Progress, import_export
from aftercart.importing.mapping import Mapping
from aftercart.importing.tables import WORKBOOKS
from aftercart.store.database import Database

Source = str | PathLike[str] | abc.Mapping[str, Any]


def import_from(
    source: Source, mapping: Source | None, database: Database, zone: tzinfo, now: datetime, progress: Progress
) -> int:
    if not isinstance(source, abc.Mapping) and Path(source).suffix.lower() in (".csv", ".tsv", ".txt", *WORKBOOKS):
        is_file = isinstance(mapping, str | PathLike)
        given = read_toml(Path(mapping)) if isinstance(mapping, str | PathLike) else mapping or {}
        return import_export(
            database, Path(source), validate(Mapping, given, mapping if is_file else "The mapping"), zone, now, progress
        )
    if mapping:
        raise InvalidInput("A mapping is for a .csv, .tsv, .txt or workbook file. Anything else is read as a snapshot.")
    data, name = (source, "The snapshot") if isinstance(source, abc.Mapping) else (read_json(Path(source)), source)
    return load(database, validate(Snapshot, data, name, {"timezone": zone}))
