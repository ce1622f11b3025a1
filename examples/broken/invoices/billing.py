"""Broken on purpose: `dateutil` is not installed, and `Decimal` is not imported."""

from datetime import date

from dateutil.relativedelta import relativedelta


def due_date(issued: date) -> date:
    return issued + relativedelta(months=1)


def total(prices: list[str]) -> str:
    return str(sum(Decimal(price) for price in prices))
