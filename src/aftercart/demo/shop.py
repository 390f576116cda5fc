"""The demo snapshot, with its times moved to be relative to now, and the demo help centre."""

import json
import re
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

from aftercart.domain.snapshot import Snapshot


def demo_snapshot(now: datetime) -> Snapshot:
    def moment(found: re.Match[str]) -> str:
        return (now - timedelta(days=int(found[1]), hours=int(found[2]))).isoformat(timespec="minutes")

    text = (files(__package__) / "shop.json").read_text(encoding="utf-8")
    return Snapshot.model_validate(json.loads(re.sub(r"now-(\d+)d(\d+)h", moment, text)))


def copy_knowledge(folder: Path) -> None:
    for document in (files(__package__) / "knowledge").iterdir():
        (folder / document.name).write_bytes(document.read_bytes())
