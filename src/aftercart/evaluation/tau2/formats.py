"""The benchmark's files, as far as they are used."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter

from aftercart.errors import InvalidInput
from aftercart.files import read_json, read_json_lines, validate

_DOLLARS = TypeAdapter(Decimal)

Cents = Annotated[int, BeforeValidator(lambda dollars: round(_DOLLARS.validate_python(dollars) * 100))]
"""Its amounts are floats, some with rounding noise, so they are compared to the cent."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Place(Record):
    address1: str
    address2: str
    city: str
    state: str
    zip: str
    country: str


class Method(Record):
    source: Literal["credit_card", "paypal", "gift_card"]
    brand: str = ""
    last_four: str = ""
    balance: Cents | None = None


class User(Record):
    name: dict[Literal["first_name", "last_name"], str] = Field(min_length=2)
    email: str
    address: Place
    payment_methods: dict[str, Method]


class Item(Record):
    item_id: str
    price: Cents
    options: dict[str, str]


class Listed(Item):
    available: bool


class Product(Record):
    name: str
    variants: dict[str, Listed]


class Bought(Item):
    name: str


class Transaction(Record):
    transaction_type: Literal["payment", "refund"]
    amount: Cents
    payment_method_id: str


class Fulfilment(Record):
    tracking_id: list[str]


class Order(Record):
    user_id: str
    status: str
    address: Place
    items: list[Bought]
    fulfillments: list[Fulfilment]
    payment_history: list[Transaction]
    cancel_reason: str | None = None
    return_items: list[str] | None = None
    return_payment_method_id: str | None = None
    exchange_items: list[str] | None = None
    exchange_new_items: list[str] | None = None
    exchange_payment_method_id: str | None = None
    exchange_price_difference: Cents | None = None


class State(Record):
    """Orders and users: all of them in db.json, and those that differ in an end state."""

    orders: dict[str, Order]
    users: dict[str, User]


class Database(State):
    products: dict[str, Product]


class Action(Record):
    name: str
    arguments: dict[str, Any]
    refused: bool = False


class EndState(State):
    task: str
    actions: list[Action]


class Scenario(Record):
    persona: str | None = None
    instructions: dict[str, str | None] | str


class Criteria(Record):
    actions: list[Action] | None = None
    communicate_info: list[str] | None = None


class Task(Record):
    id: str
    user_scenario: Scenario
    evaluation_criteria: Criteria


def read_database(folder: Path) -> Database:
    return validate(Database, read_json(folder / "db.json"), folder / "db.json")


def read_tasks(folder: Path) -> list[Task]:
    tasks = read_json(path := folder / "tasks.json")
    if not (isinstance(tasks, list) and tasks):
        raise InvalidInput(f"{path} must hold a list of tasks.")
    return [validate(Task, task, f"Task {number} of {path}") for number, task in enumerate(tasks, 1)]


def read_end_states(path: Path) -> Iterator[EndState]:
    return (validate(EndState, line, f"Line {number} of {path}") for number, line in read_json_lines(path))
