"""The demo snapshot, with its times moved to be relative to now."""

import json
import re
from datetime import datetime, timedelta
from importlib.resources import files

from aftercart.domain.snapshot import Snapshot


def demo_snapshot(now: datetime) -> Snapshot:
    def moment(found: re.Match[str]) -> str:
        return (now - timedelta(days=int(found[1]), hours=int(found[2]))).isoformat(timespec="minutes")

    text = (files(__package__) / "shop.json").read_text(encoding="utf-8")
    return Snapshot.model_validate(json.loads(re.sub(r"now-(\d+)d(\d+)h", moment, text)))
