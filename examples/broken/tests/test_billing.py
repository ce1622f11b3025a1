from datetime import date

from invoices.billing import due_date, total


def test_an_invoice_is_due_in_a_month():
    assert due_date(date(2025, 1, 31)) == date(2025, 2, 28)


def test_totals_are_exact():
    assert total(["0.10", "0.20"]) == "0.30"
