"""Stands in for an airline's system: a fixed timetable, and cancellations kept in the SQLite file FLIGHTS_DB."""

import os
import sqlite3
from contextlib import closing

from aftercart.plugin import Custom, Receipt, Refusal, Terms, Transfer

FLIGHTS = {"ZZ204": {"to": "Lisbon", "departs": "09:40"}, "ZZ881": {"to": "Chengdu", "departs": "17:15"}}
BOOKINGS = {"KX7Q2M": ("maya", "ZZ204", 18900, "USD"), "PB4R9T": ("xiaoyu", "ZZ881", 96000, "CNY")}


def _run(statement: str, *values: str) -> list[tuple[str]]:
    with closing(sqlite3.connect(os.environ.get("FLIGHTS_DB", "flights.sqlite"))) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS cancelled (key PRIMARY KEY, booking UNIQUE, receipt)")
        return database.execute(statement, values).fetchall()


class Airline:
    deduplicates = True
    needs_approval = True

    def terms(self, customer: str, change: Custom) -> Terms | Refusal:
        owner, flight, fare, currency = BOOKINGS.get(change.record, (None, "", 0, ""))
        if owner != customer:  # somebody else's booking must look like nobody's
            return Refusal(code="no_such_booking")
        if _run("SELECT key FROM cancelled WHERE booking = ?", change.record):
            return Refusal(code="booking_cancelled")
        refund = Transfer(method="card", amount=fare)
        return Terms(change=change, currency=currency, refunds=(refund,), facts={"flight": flight})

    def apply(self, key: str, terms: Terms) -> None:
        receipt = Receipt(refunds=terms.refunds).model_dump_json()
        _run("INSERT OR IGNORE INTO cancelled VALUES (?, ?, ?)", key, terms.change.subject[1], receipt)

    def receipt(self, key: str) -> Receipt | None:
        found = _run("SELECT receipt FROM cancelled WHERE key = ?", key)
        return Receipt.model_validate_json(found[0][0]) if found else None
