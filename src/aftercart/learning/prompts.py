"""Writing a prompt version in the home, releasing it to a share of customers, and rolling it back."""

import json
import re
from pathlib import Path

from pydantic import Field

from aftercart.domain.values import Value
from aftercart.errors import InvalidInput, NotFound
from aftercart.files import check_ids, read_text, read_toml, validate
from aftercart.home import Home
from aftercart.llm.versions import BUILTIN, Prompts, builtin_texts
from aftercart.store.prompt_versions import Release

MAX_PROMPT = 50_000
_MANIFEST = "version.toml"


class _Manifest(Value):
    model: str = Field(min_length=1, max_length=200)
    answer_model: str | None = Field(default=None, min_length=1, max_length=200)


class Version(Value):
    name: str
    model: str | None
    percent: int
    """Of the customers whom no newer version takes."""
    released: bool
    changed_by: str | None = None


class PromptDesk:
    def __init__(self, home: Home) -> None:
        self._home, self._rollout, self.folder = home, home.services.rollout, home.path / "prompts"

    def versions(self) -> list[Version]:
        """Drafts, then releases from the newest, then the built-in one."""
        released = {
            it.name: Version(
                name=it.name,
                model=self._rollout.get(it.name).model,
                percent=it.percent,
                released=True,
                changed_by=it.changed_by,
            )
            for it in self._rollout.stored.releases()
        }
        names = sorted({path.parent.name for path in self.folder.glob(f"*/{_MANIFEST}")} - {*released, BUILTIN})
        drafts = [Version(name=name, model=None, percent=0, released=False) for name in names]
        builtin = Version(name=BUILTIN, model=self._home.settings.model, percent=100, released=True)
        return [*drafts, *released.values(), builtin]

    def new(self, name: str, *, model: str | None = None, like: str = BUILTIN) -> Path:
        """A folder to edit, which begins as a copy of a released version."""
        folder, source = self._folder_of(name), self._rollout.get(like)
        if source.name != like:
            raise NotFound(f"No prompt version {like} has been released.")
        if folder.exists() or self._rollout.stored.document(name):
            raise InvalidInput(f"There is already a prompt version {name}.")
        models = {"model": model or source.model or self._home.settings.model}
        if not models["model"]:
            raise InvalidInput("A prompt version is tied to a model. Name one, or set AFTERCART_MODEL.")
        models["answer_model"] = (
            None if model else source.answer_model if source.model else self._home.settings.answer_model
        )
        folder.mkdir(parents=True)
        lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in models.items() if value)
        (folder / _MANIFEST).write_text("".join(lines), encoding="utf-8")
        for part in builtin_texts():
            (folder / f"{part}.md").write_text(source.text(part), encoding="utf-8")
        return folder

    def read(self, name: str) -> Prompts:
        """From its folder if it has one here, and otherwise as it was released."""
        folder = self._folder_of(name)
        if not folder.is_dir():
            if (released := self._rollout.get(name)).name != name:
                raise NotFound(f"There is no prompt version {name} in {self.folder}.")
            return released
        manifest = validate(_Manifest, read_toml(folder / _MANIFEST), folder / _MANIFEST)
        others = [path for path in folder.iterdir() if path.name != _MANIFEST and not re.search(r"^\.|~$", path.name)]
        texts = {path.stem: _text_of(path) for path in others}
        return Prompts(name=name, texts=texts, **dict(manifest))

    def release(self, name: str, percent: int, *, by: str) -> None:
        """Conversations that have begun keep their version. A released one never changes."""
        check_ids(by=by)
        if not 0 <= percent <= 100:
            raise InvalidInput("A share is from 0 to 100 percent.")
        prompts = self.read(name)
        kept = self._rollout.get(name)
        # What the folder leaves out is fixed now too, so that an upgrade of aftercart does not change the version.
        prompts = prompts.model_copy(update={"texts": builtin_texts() | kept.texts | prompts.texts})
        if not (settings := self._home.settings).model:
            raise InvalidInput("No model is set, so no prompt would be used. Set model in the settings first.")
        for model in {prompts.model, prompts.answer_model} - {None, *settings.prices}:
            if (settings.prices or settings.daily_usd) and not settings.input_price:
                raise InvalidInput(
                    f"{model} has no price, so it would count as free. Add it to prices in the settings."
                )
        if kept.name == name and kept != prompts:
            raise InvalidInput(f"{name} has been edited since it was released. Give the folder a new name.")
        self._save(prompts, percent, by)

    def roll_back(self, name: str | None = None, *, by: str) -> str:
        """Give a version, or else the newest in use, to no new conversation. Returns its name."""
        check_ids(by=by)
        for release in (it for it in self._rollout.stored.releases() if (it.name == name if name else it.percent)):
            self._save(self._rollout.get(release.name), 0, by)
            return release.name
        raise NotFound(
            f"No prompt version {name} has been released." if name else "Only the built-in prompts are in use."
        )

    def _save(self, prompts: Prompts, percent: int, by: str) -> None:
        release = Release(prompts.name, percent, self._home.services.clock(), by)
        self._rollout.stored.save(release, prompts.model_dump())

    def _folder_of(self, name: str) -> Path:
        if name == BUILTIN or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,39}", name):
            raise InvalidInput(f"A version's name is up to 40 letters, digits, dots and dashes, and not {BUILTIN}.")
        return self.folder / name


def _text_of(path: Path) -> str:
    if path.stem not in builtin_texts() or path.suffix != ".md":
        raise InvalidInput(f"{path} is no prompt. They are {', '.join(f'{it}.md' for it in sorted(builtin_texts()))}.")
    if not 0 < len((text := re.sub("\r\n?", "\n", read_text(path))).strip()) <= MAX_PROMPT:
        raise InvalidInput(f"{path} must hold 1 to {MAX_PROMPT:,} characters. Delete it to use the built-in one.")
    return text
