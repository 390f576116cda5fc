"""The knowledge folder's passages, kept up to date with its files."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bs4 import ParserRejectedMarkup

from aftercart.errors import InvalidInput
from aftercart.knowledge.chunks import passages
from aftercart.knowledge.passage import Document, Passage
from aftercart.knowledge.placeholders import Placeholders
from aftercart.knowledge.read_html import read_html
from aftercart.knowledge.read_markdown import read_markdown
from aftercart.knowledge.read_table import read_table
from aftercart.knowledge.read_text import read_text
from aftercart.knowledge.windows import other_window
from aftercart.policy.model import Policy

MAX_FILE_BYTES = 8 * 2**20
MAX_LINES = 100_000
MAX_ENTRIES = 10_000
MAX_PASSAGES = 30_000

_READERS: dict[str, Callable[[str, str], Document]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".txt": read_text,
    ".html": read_html,
    ".htm": read_html,
    ".csv": read_table,
    ".tsv": read_table,
}
_ASSETS = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".css", ".js", ".woff", ".woff2", ".db", ".ini"}
_SPACES = str.maketrans("\xa0\u202f\u3000", "   ")
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x01-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_ALWAYS_CHECKED = 300
_CHECK_SECONDS = 2.0

Stamp = tuple[int, int, int, int]


@dataclass(frozen=True)
class Reading:
    passages: list[Passage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Folder:
    def __init__(self, path: Path, policy: Policy) -> None:
        self._path, self._policy = path, policy
        self._listing: dict[str, Stamp | str] | None = None
        """Each file's stamp, or why it is not read."""
        self._readings: dict[tuple[str, Stamp], Reading] = {}
        self._next_check = 0.0

    def changes(self, now: bool = False) -> Reading | None:
        """The whole folder, if anything has changed since the last call."""
        if not now and time.monotonic() < self._next_check:
            return None
        listing = self._list()
        if listing == self._listing:
            return None
        whole, readings = Reading(), {}
        for name, stamp in sorted(listing.items()):
            if isinstance(stamp, str):
                whole.problems.extend([f"{name} was skipped: {stamp}"] if stamp else [])
            elif len(whole.passages) >= MAX_PASSAGES:
                whole.problems.append(_over_limit(name))
            else:
                reading = readings[name, stamp] = self._readings.get((name, stamp)) or self._read(name)
                fits = len(whole.passages) + len(reading.passages) <= MAX_PASSAGES
                whole.passages.extend(reading.passages if fits else [])
                whole.problems.extend(reading.problems if fits else [_over_limit(name)])
        self._listing, self._readings = listing, readings
        return whole

    def _list(self) -> dict[str, Stamp | str]:
        listing: dict[str, Stamp | str] = {}
        for name, stamp in self._walk():
            listing[name] = stamp
            if len(listing) > MAX_ENTRIES:
                self._next_check = time.monotonic() + _CHECK_SECONDS
                return {str(self._path): f"it holds more than {MAX_ENTRIES:,} files and folders."}
        # Listing thousands of files for each question would take longer than the search.
        self._next_check = time.monotonic() + _CHECK_SECONDS if len(listing) > _ALWAYS_CHECKED else 0
        return listing

    def _walk(self) -> Iterator[tuple[str, Stamp | str]]:
        waiting = [""]
        while waiting:
            prefix = waiting.pop()
            try:
                with os.scandir(self._path / prefix) as entries:
                    # Hidden files, and the lock files of Word and Excel.
                    for entry in (entry for entry in entries if not entry.name.startswith((".", "~$"))):
                        if entry.is_dir(follow_symlinks=False):
                            waiting.append(f"{prefix}{entry.name}/")
                            yield waiting[-1], ""
                        else:
                            yield prefix + entry.name, self._stamp(entry)
            except FileNotFoundError:
                continue
            except OSError as error:
                yield prefix or str(self._path), f"it cannot be listed ({error.strerror})."

    def _stamp(self, entry: os.DirEntry[str]) -> Stamp | str:
        try:
            if entry.is_symlink() and not Path(entry).resolve(strict=True).is_relative_to(self._path.resolve()):
                return "it is a link that leads out of the folder."
            found = entry.stat()
        except (OSError, RuntimeError):
            return "it is a broken link, or cannot be reached."
        suffix = f".{entry.name.rpartition('.')[2].lower()}"
        if not stat.S_ISREG(found.st_mode):
            return "it is not an ordinary file."
        if suffix not in _READERS:
            return "" if suffix in _ASSETS else "only Markdown, text, HTML, CSV and TSV files are read."
        return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino

    def _read(self, name: str) -> Reading:
        path = self._path / name
        try:
            document = _READERS[path.suffix.lower()](_text(path), path.stem)
            found = list(islice(passages(document, name), MAX_PASSAGES + 1))
        except InvalidInput as error:
            return Reading(problems=[f"{name} was skipped: {error}"])
        except OSError as error:
            return Reading(problems=[f"{name} was skipped: it cannot be read ({error.strerror})."])
        except (RecursionError, ParserRejectedMarkup):
            return Reading(problems=[f"{name} was skipped: its markup is broken or nested too deeply."])
        if len(found) > MAX_PASSAGES:
            return Reading(problems=[_over_limit(name)])
        reading = Reading(problems=[] if found else [f"{name} was skipped: it holds no text to answer with."])
        placeholders = Placeholders(self._policy)
        for passage in found:
            try:
                reading.passages.append(self._checked(placeholders.filled(passage)))
            except InvalidInput as error:
                reading.problems.append(f'{name}: a passage of "{passage.source}" was set aside: {error}')
        return reading

    def _checked(self, passage: Passage) -> Passage:
        window = self._policy.returns.window_days
        if stated := other_window(passage, window):
            ours = "unlimited" if window is None else f"{window} days"
            raise InvalidInput(f'it gives "{stated}" for returns, and the window in the policy is {ours}.')
        return passage


def _text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InvalidInput(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it into several files.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInput('it is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").') from error
    if "\x00" in text:
        raise InvalidInput("it is not UTF-8 text. Save it as UTF-8.")
    if len(lines := text.splitlines()) > MAX_LINES:
        raise InvalidInput(f"it has more than {MAX_LINES:,} lines. Split it into several files.")
    return _INVISIBLE.sub("", "\n".join(lines)).translate(_SPACES)


def _over_limit(name: str) -> str:
    return f"{name} was skipped: the folder would hold more than {MAX_PASSAGES:,} passages."
