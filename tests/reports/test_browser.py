"""The report, in headless Chromium."""

from pathlib import Path

import pytest
from browser import check_report, marked_up, page  # noqa: F401
from support import inside

pytestmark = pytest.mark.system


def test_the_report_opens_from_disk_and_asks_for_nothing(page, marked_up):  # noqa: F811
    inside("report", "-o", "report.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(Path("report.html").resolve().as_uri())
    check_report(page)
    assert asked == [page.url]
