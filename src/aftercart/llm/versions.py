"""Prompt versions: the built-in files, a shop's edits of them tied to a model, and who gets which."""

from functools import cache
from importlib.resources import files

from pydantic import BaseModel, Field

from aftercart.store.database import digest
from aftercart.store.prompt_versions import PromptVersions

BUILTIN = "builtin"


@cache
def builtin_texts() -> dict[str, str]:
    folder = files(__package__) / "prompts"
    return {file.name.removesuffix(".md"): file.read_text(encoding="utf-8") for file in folder.iterdir()}


class Prompts(BaseModel, frozen=True):
    name: str = BUILTIN
    model: str | None = None
    answer_model: str | None = None
    texts: dict[str, str] = Field(default_factory=dict)

    def text(self, part: str) -> str:
        return self.texts.get(part) or builtin_texts()[part]


class Rollout:
    def __init__(self, stored: PromptVersions) -> None:
        self.stored, self._known = stored, {BUILTIN: Prompts()}

    def get(self, name: str) -> Prompts:
        if name not in self._known and (document := self.stored.document(name)):
            self._known[name] = Prompts.model_validate(document)
        return self._known.get(name, self._known[BUILTIN])

    def assign(self, who: str) -> str:
        """The newest version whose share they fall in. Raising a share only adds customers to it."""
        shares = (it.name for it in self.stored.releases() if int(digest(it.name, who), 16) % 100 < it.percent)
        return next(shares, BUILTIN)
