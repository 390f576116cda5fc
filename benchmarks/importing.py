"""How long an export takes to import, and in how much memory: `python -m benchmarks.importing`."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl

TITLES = [
    "Name",
    "Email",
    "Financial Status",
    "Paid at",
    "Fulfillment Status",
    "Currency",
    "Shipping",
    "Total",
    "Created at",
    "Lineitem quantity",
    "Lineitem name",
    "Lineitem price",
    "Lineitem sku",
    "Shipping Name",
    "Shipping Address1",
    "Shipping City",
    "Shipping Zip",
    "Shipping Province",
    "Shipping Country",
    "Shipping Phone",
    "Cancelled at",
    "Refunded Amount",
]
COLUMNS = 79


def rows(orders: int) -> Iterator[list[str]]:
    """In Shopify's layout: two lines an order on average, 2,000 products, and a customer for every two orders."""
    chance, now = random.Random(0), datetime.now(UTC)
    yield TITLES + [f"Other {n}" for n in range(COLUMNS - len(TITLES))]
    for number in range(orders):
        who, at = chance.randrange(orders // 2), f"{now - timedelta(minutes=3 * number):%Y-%m-%d %H:%M:%S} -0500"
        lines = [(chance.randint(1, 3), chance.randrange(2000)) for _ in range(chance.randint(1, 3))]
        total, status = sum(n * (5 + product / 100) for n, product in lines) + 5, "fulfilled" if number > 99 else ""
        address = [f"Zoë Number{who}", f"{who} Ash Road", "Newark", "'07102", "NJ", "US", f"+1202{who:07}"]
        for place, (quantity, product) in enumerate(lines):
            own = [it * (place == 0) for it in ("paid", at, status, "USD", "5.00", f"{total:.2f}")]
            item = [str(quantity), f"Cotton Shirt {product} - Blue / M", f"{5 + product / 100:.2f}", f"S{product}"]
            rest = [it * (place == 0) for it in (*address, "", "0.00", *["", "", "text"] * 19)]
            yield [f"#{1001 + number}", f"c{who}@example.com", *own, at, *item, *rest]


def measure(name: str, *arguments: object) -> None:
    began = time.perf_counter()
    program = [Path(sys.executable).with_name("aftercart"), *map(str, arguments)]
    run = subprocess.Popen(program, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, name
    print(f"{name}: {time.perf_counter() - began:.1f} s, {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for orders in (1_000, 100_000, 300_000):
            path, home = Path(scratch, f"{orders}.csv"), Path(scratch, str(orders))
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(rows(orders))
            measure(f"{orders:,} orders", "import", path, "--home", home)
            if orders == 100_000:
                measure("  again", "import", path, "--home", home)
                measure("  policy check", "policy", "check", "--home", home)
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for row in rows(100_000):
            sheet.append([cell or None for cell in row])
        book.save(path := Path(scratch, "orders.xlsx"))
        measure("100,000 orders as xlsx", "import", path, "--home", Path(scratch, "xlsx"))


if __name__ == "__main__":
    main()
