"""LangGraph's SQLite checkpointer, kept from growing with the conversation."""

import sqlite3
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver

from aftercart.store.database import BUSY_SECONDS, SCRUB

# Checkpoint ids sort by time, and a paused subgraph's come after its parent's, so paused work is spared.
_BEFORE_LATEST = """
    DELETE FROM {} WHERE thread_id = :thread AND checkpoint_id < (
        SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = :thread AND checkpoint_ns = ''
    )
"""


class Checkpoints(SqliteSaver):
    def __init__(self, path: Path) -> None:
        super().__init__(sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False))
        self.setup()
        # A checkpoint lost to a power cut costs a repeated question; the actions table carries the safety.
        self.conn.execute("PRAGMA synchronous=NORMAL")

    def forget_history(self, thread: str) -> None:
        with self.cursor() as cursor:
            for table in ("writes", "checkpoints"):
                cursor.execute(_BEFORE_LATEST.format(table), {"thread": thread})

    def scrub(self) -> None:
        with self.cursor() as cursor:
            for statement in SCRUB:
                cursor.execute(statement)

    def close(self) -> None:
        self.conn.close()
