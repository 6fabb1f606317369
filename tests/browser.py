"""Headless Chromium, and a report with markup in its names. A test file imports the fixtures."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import write

import runner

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
