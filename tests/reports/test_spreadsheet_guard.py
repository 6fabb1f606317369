import pytest

from runner.bundles.agreement import IDENTICAL, compare_table
from runner.reports.tables import TextTable


@pytest.mark.parametrize("label", ["+", "-", "--", "++", "-/+", "+/-", "=", "-1", "+1E3"])
def test_signs_come_out_as_typed_and_match_old_bundles(label):
    table = TextTable(["class"], [[label]])
    assert table.render("csv") == f"class\n{label}\n"
    assert compare_table("old.csv", f"class\n'{label}\n", table).level == IDENTICAL


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+2", "--A1", "@SUM(A1)", " =A1", "-/+A1"])
def test_formulas_stay_guarded(text):
    assert TextTable(["class"], [[text]]).render("csv") == f"class\n'{text}\n"
