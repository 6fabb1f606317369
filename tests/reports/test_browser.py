"""The report, in headless Chromium."""

from pathlib import Path

import numpy as np
import pytest
from browser import check_report, marked_up, page  # noqa: F401
from support import inside

import runner
from runner.reports.page import Section, render_page, replay_of

pytestmark = pytest.mark.system


def test_the_report_opens_from_disk_and_asks_for_nothing(page, marked_up):  # noqa: F811
    inside("report", "-o", "report.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(Path("report.html").resolve().as_uri())
    check_report(page)
    assert asked == [page.url]


def test_the_slider_shades_each_point_as_the_layer_decides(page):  # noqa: F811
    y = np.arange(30) % 3
    x = np.random.RandomState(0).normal(size=(30, 2)) + np.array([[0, 0], [4, 0], [0, 4]])[y]
    result = runner.run("analysis=none", "dataset.scale=none", x=x, y=y)._result
    replay = replay_of(result) | {"points": [], "examples": []}  # no mark hides the shades
    page.set_content(render_page([Section("a layer", replay=replay)]))
    (x0, x1), (y0, y1) = replay["limits"]
    places = np.array([(a, d) for a in range(10, 410, 40) for d in range(10, 350, 40)])
    points = (places + 1) / (410, 350) * (x1 - x0, y0 - y1) + (x0, y1)
    read = """(canvas, places) => places.map(([across, down]) =>
        [...canvas.getContext("2d").getImageData(60 + across, 28 + down, 1, 1).data].slice(0, 3))"""
    for step in (len(replay["weights"]) - 1, 1, 0):  # at the start, all three are equal
        page.locator("input[type=range]").fill(str(step))
        layer = np.array(replay["weights"][step])
        winners = (points @ layer[:, :2].T + layer[:, 2]).argmax(axis=1)
        shown = page.locator("canvas").evaluate(read, places.tolist())
        assert [f"#{bytes(rgb).hex()}" for rgb in shown] == [replay["shades"][k] for k in winners]
