"""The MLflow UI and the report, in headless Chromium."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from support import NEURON, Store, free_port, inside, neuron, running, write

import runner
from runner.reports.page import Section, render_page, replay_of

pytestmark = pytest.mark.system
MARKUP = "<img src=x onerror=document.title=1>"
CLOSING = "</script><b>bold</b>"
expect.set_options(timeout=60_000)


@pytest.fixture
def page():
    quiet = ("background-networking", "component-update", "sync", "quic")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[f"--disable-{name}" for name in quiet]
        )
        page = browser.new_page(viewport={"width": 1600, "height": 1100})
        page.route(
            lambda url: url.startswith("http") and "//127.0.0.1:" not in url,
            lambda route: route.abort(),
        )
        yield page
        browser.close()


@pytest.fixture
def marked_up(store):
    write("and.csv", f"{MARKUP},{CLOSING},y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    by_hand = ("dataset.scale=none", "dataset.test_fraction=0", "training.order=stored")
    return runner.run("dataset=file", "dataset.path=and.csv", *by_hand, track=True)


def check_report(report):
    expect(report.locator("pre").first).to_contain_text(f"{MARKUP} = 2, {CLOSING} = 1")
    expect(report.locator("b, img[src=x]")).to_have_count(0)
    assert report.locator("img").evaluate_all(
        "all => all.length > 2 && all.every(i => i.naturalWidth)"
    )
    slider, canvas = report.locator("input[type=range]"), report.locator("canvas")
    expect(slider).to_have_attribute("max", "11")
    pictures = set()
    for update in ("1", "11"):
        slider.fill(update)
        pictures.add(canvas.evaluate("canvas => canvas.toDataURL()"))
    expect(report.locator("output")).to_contain_text("-3")
    assert len(pictures) == 2


def test_the_report_opens_from_disk_and_asks_for_nothing(page, marked_up):
    inside("report", "-o", "report.html")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(Path("report.html").resolve().as_uri())
    check_report(page)
    assert asked == [page.url]


def test_the_slider_shades_each_point_as_the_layer_decides(page):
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


def test_the_ui_of_a_moved_folder_lists_compares_and_opens_artifacts(page, marked_up):
    moved = Path("moved")
    moved.mkdir()
    for path in (*Path().glob("mlflow.db*"), Path("mlruns")):
        path.rename(moved / path.name)
    command = [NEURON, "ui", "--no-browser", "--port", free_port()]
    with running(command, cwd=moved, stdout=subprocess.PIPE, text=True) as ui:
        address = ui.stdout.readline().strip()
        neuron("run", "-m", "activation.tie=zero,mistake", cwd=moved)  # while the UI is open
        neuron("run", "dataset=or", "analysis=none", cwd=moved)
        page.goto(address)
        expect(page.get_by_role("link", name="sweep over activation.tie")).to_be_visible()
        for name in ("or, perceptron", "path=and.csv"):
            row = page.get_by_role("row").filter(has=page.get_by_role("link", name=name))
            row.hover()
            row.get_by_role("checkbox").first.check()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_text("Comparing 2 Runs").first).to_be_visible()
        expect(
            page.get_by_role("row").filter(has_text="updates").filter(has_text="11").first
        ).to_contain_text("5")

        page.goto(address.replace("/runs?", f"/runs/{marked_up.run_id}/artifacts/report.html?"))
        check_report(page.frame_locator("iframe").first)
        children = ui.children(recursive=True)
        ui.terminate()
        assert ui.wait() == 0
        assert not [
            child for child in children if child.is_running() and child.status() != "zombie"
        ]
    assert len(Store(moved).results()) == 4
