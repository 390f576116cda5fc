"""Answers a question about the shop from its documents and its policy."""

import logging
import threading
from pathlib import Path

from aftercart.domain.values import Value
from aftercart.encoders.encoder import load_encoder
from aftercart.knowledge.choice import choose
from aftercart.knowledge.folder import Folder, Reading
from aftercart.knowledge.search import Search
from aftercart.knowledge.statements import statements
from aftercart.knowledge.subjects import sample_questions
from aftercart.policy.model import Policy
from aftercart.settings import Settings

log = logging.getLogger(__name__)


class Answer(Value):
    text: str
    """Plain text, ready to show."""
    source: str | None
    """Such as "Shipping > Carriers". None for a statement generated from the policy."""
    file: str | None
    """Relative to the folder."""
    language: str
    score: float
    """From 0 to 1."""


class Knowledge:
    """Safe to share between threads. Nothing is read or loaded until it is first needed."""

    def __init__(self, folder: Path, policy: Policy, settings: Settings) -> None:
        self._folder = Folder(folder, policy)
        self._policy, self._settings = policy, settings
        self._lock = threading.Lock()
        self._search: Search | None = None
        self._reading = Reading()
        self._indexed: Reading | None = None

    def answer(self, question: str, language: str) -> Answer | None:
        """None when no passage is good enough to show."""
        search = self.prepare()
        chosen = choose(search.candidates(question, language), language, search.lexical_only)
        if chosen is None:
            return None
        passage, score = chosen
        return Answer(
            text=passage.text, source=passage.source, file=passage.file, language=passage.language, score=score
        )

    def problems(self) -> list[str]:
        """Each file that was skipped and each passage that was set aside, with the reason. Loads no model."""
        with self._lock:
            self._read(now=True)
            return list(self._reading.problems)

    def prepare(self) -> Search:
        """Brings the index up to date. A server may call this at start-up, to spare its first customer the wait."""
        # While one thread takes in an edit, the others answer from the index as it was.
        ready = self._search
        if not self._lock.acquire(blocking=ready is None):
            assert ready is not None
            return ready
        try:
            self._read(now=False)
            name, cache_dir = self._settings.encoder, self._settings.cache_dir
            search = self._search
            if search is None:
                search = Search(load_encoder(name, cache_dir), cache_dir, sample_questions())
            if self._indexed is not self._reading:
                search.load([*statements(self._policy), *self._reading.passages])
                self._search, self._indexed = search, self._reading
            return search
        finally:
            self._lock.release()

    def _read(self, now: bool) -> None:
        if reading := self._folder.changes(now):
            known = set(self._reading.problems)
            for problem in reading.problems:
                if problem not in known:
                    log.warning("Knowledge: %s", problem)
            self._reading = reading
