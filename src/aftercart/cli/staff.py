"""`aftercart staff`: who can use the console and the staff API."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aftercart.cli.common import DEFAULT_HOME, DemoOption, HomeOption, where

if TYPE_CHECKING:
    from aftercart.store.staff import Staff

app = typer.Typer(help="List the staff accounts, invite somebody, make an API key, or remove an account.")

AdminOption = Annotated[
    bool | None, typer.Option("--admin/--no-admin", help="May manage accounts, release prompts and retrain.")
]


@contextmanager
def _accounts(path: Path, demo: bool) -> Iterator[tuple["Staff", str | None]]:
    from aftercart.home import open_for_trying
    from aftercart.store.staff import Staff

    with closing(open_for_trying(path, demo=demo)) as home:
        if home.is_demo and not demo:
            typer.echo("No orders have been imported, so these are the demo shop's accounts.", err=True)
        yield Staff(home.database, home.services.clock), home.settings.public_url


@app.callback(invoke_without_command=True)
def list_accounts(context: typer.Context, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME) -> None:
    context.obj = (home, demo)
    if context.invoked_subcommand:
        return
    with _accounts(home, demo) as (staff, _):
        lines = [
            f"{it.name}{'  administrator' * it.admin}{'  no password' * (not it.signs_in)}{'  has a key' * it.has_key}"
            for it in staff.members()
        ]
    print("\n".join(lines) or "There are no accounts. Make one with: aftercart staff invite NAME --admin")


@app.command()
def invite(
    context: typer.Context,
    name: str,
    admin: AdminOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Print a link that sets the account's password, once, within two days. Until then the account is shut."""
    from aftercart.store.staff import invitation_path

    with _accounts(*where(context, home, demo)) as (staff, url):
        print(f"{url or 'http://127.0.0.1:8000'}{invitation_path(staff.grant(name, 'invitation', admin=admin), name)}")


@app.command()
def key(
    context: typer.Context,
    name: str,
    admin: AdminOption = None,
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Print a new bearer token for a program. The account's earlier key stops working."""
    with _accounts(*where(context, home, demo)) as (staff, _):
        print(staff.grant(name, "key", admin=admin))


@app.command()
def role(
    context: typer.Context,
    name: str,
    admin: Annotated[bool, typer.Option("--admin/--no-admin")],
    demo: DemoOption = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Make an account an administrator, or ordinary staff."""
    with _accounts(*where(context, home, demo)) as (staff, _):
        staff.set_role(name, admin=admin)
    print("Changed.")


@app.command()
def remove(context: typer.Context, name: str, demo: DemoOption = False, home: HomeOption = DEFAULT_HOME) -> None:
    """Delete an account. Its sessions and its key stop working at once."""
    with _accounts(*where(context, home, demo)) as (staff, _):
        staff.remove(name)
    print("Removed.")
