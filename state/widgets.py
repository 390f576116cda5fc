"""What a chat page can show beside a reply. Every text is in the customer's language, and none is markup."""

from typing import Literal

from aftercart.domain.orders import ParcelStatus, Status
from aftercart.domain.values import Value
from aftercart.state.commands import Command


class Scan(Value):
    when: str
    text: str
    place: str


class Timeline(Value):
    status: ParcelStatus
    carrier: str
    tracking_number: str
    contents: tuple[str, ...]
    scans: tuple[Scan, ...]
    """The latest few, newest first."""


class Card(Value):
    order: str
    stage: Status
    stage_text: str
    placed: str
    paid: str
    items: tuple[str, ...]
    more_items: int = 0
    parcels: tuple[Timeline, ...] = ()


class ButtonFace(Value):
    id: str
    """Names the reply that it came with, and works only while that is the latest."""
    label: str
    kind: Literal["confirm", "decline", "choose"]
    order: str | None = None
    """The card that it belongs on."""


class Button(ButtonFace):
    command: Command
