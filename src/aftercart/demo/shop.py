"""The demo snapshot, with its times moved to be relative to now, and the demo help centre."""

import json
import re
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path

from aftercart.domain.snapshot import Snapshot

THINGS_TO_TRY = {
    "maya": [
        "where are my bookshelf and rug?",
        "cancel the turntable",
        "I'd like to return two wine glasses",
        "swap the sweater for a medium",
        "how long does shipping take?",
        "send 5108 to 90 Harbor Road, Duluth, MN 55802",
    ],
    "tom": ["show my orders", "I want to send the turntable back", "cancel the keyboard order"],
    "xiaoyu": [
        "我的台灯到哪了",
        "扫地机器人不想要了",
        "羽绒服换成L码",
        "运费怎么算",
        "电饭煲那单改寄到重庆市渝中区中山路20号",
    ],
}


def demo_snapshot(now: datetime) -> Snapshot:
    def moment(found: re.Match[str]) -> str:
        return (now - timedelta(days=int(found[1]), hours=int(found[2]))).isoformat(timespec="minutes")

    text = (files(__package__) / "shop.json").read_text(encoding="utf-8")
    return Snapshot.model_validate(json.loads(re.sub(r"now-(\d+)d(\d+)h", moment, text)))


def copy_knowledge(folder: Path) -> None:
    for document in (files(__package__) / "knowledge").iterdir():
        (folder / document.name).write_bytes(document.read_bytes())
