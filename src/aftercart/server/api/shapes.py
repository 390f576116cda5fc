"""What the routes' bodies and parameters have in common."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Query
from pydantic import BaseModel, ConfigDict, StringConstraints

MOST = 200

Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
AnId = Annotated[str, Path(alias="id", pattern=r"^[\w.@+-]{1,200}$")]
Position = Annotated[int, Query(ge=0, lt=2**53)]


class Body(BaseModel):
    """Strict, since "12.50" or a misspelt `amount` must not become a full refund."""

    model_config = ConfigDict(extra="forbid", strict=True)


@dataclass
class Page:
    limit: int
    offset: int


async def _page(limit: Annotated[int, Query(ge=1, le=MOST)] = MOST, offset: Position = 0) -> Page:
    return Page(limit, offset)


APage = Annotated[Page, Depends(_page)]
