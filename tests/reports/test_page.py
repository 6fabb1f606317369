"""The report on paper and on a phone, and its slider, in headless Chromium."""

import subprocess
from pathlib import Path

import pytest
from browser import page  # noqa: F401
from support import inside

import runner

pytestmark = pytest.mark.system
WIDE = ["neuron=perceptron,sigmoid", "training.l2=0,0.001", "seed=0,1", "dataset=blobs"]
WIDE += ["dataset.validation_fraction=0.2", "show=[test_f1,test_recall,test_precision,test_loss]"]


def open_report(page):  # noqa: F811
    inside("report", "-o", "report.html")
    page.goto(Path("report.html").resolve().as_uri())


def test_it_leads_with_the_answer_and_prints_whole(page, store):  # noqa: F811
    inside("run", "-m", *WIDE, "training.trace=true", "training.epochs=2", "analysis=none")
    open_report(page)
    assert page.locator("h1 + * p").first.inner_text().startswith("Best on blobs")
    page.pdf(path="report.pdf", prefer_css_page_size=True)
    printed = subprocess.check_output(["pdftotext", "-raw", "report.pdf", "-"], text=True).split()
    cells = page.locator("td").all_text_contents()
    assert len(cells) > 1000 and set(" ".join(cells).split()) <= set(printed)

    page.set_viewport_size({"width": 680, "height": 900})  # A4 less its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 680


def test_on_a_phone_nothing_is_tiny_or_sticks_out(page, store):  # noqa: F811
    inside("run", "-m", *WIDE, "analysis=none")
    page.set_viewport_size({"width": 360, "height": 740})
    open_report(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    shrinking = page.locator("img").evaluate_all("all => all.map(i => i.width / i.naturalWidth)")
    assert min(shrinking) * 8 / 72 * 110 >= 9  # pixels, for text of 8 points at 110 dpi


@pytest.mark.parametrize(
    "words",
    [
        "activation.tie=zero",
        "activation.tie=mistake dataset=or",
        "training.learning_rate=0.1 dataset.binarize=0.5",
        "dataset=xor training.keep=average training.epochs=3",
        "dataset=xor training.keep=pocket dataset.scale=standard",
    ],
)
def test_the_slider_agrees_with_the_neuron(page, store, words):  # noqa: F811
    run = runner.run(words.split(), track=True, analysis="none")
    start = runner.run(words.split(), "training.epochs=0")
    open_report(page)
    # Away from the marks of the rows; the canvas shows each input from -0.35 to 1.35.
    points = [(a, b) for a in (-0.2, 0.23, 0.81, 1.2) for b in (-0.21, 0.3, 0.77, 1.22)]
    pixels = [(60 + (a + 0.35) / 1.7 * 410, 28 + (1.35 - b) / 1.7 * 350) for a, b in points]
    is_orange = (
        "(c, at) => at.map(p => +(c.getContext('2d').getImageData(...p, 1, 1).data[0] > 240))"
    )
    for neuron in (run, start):
        assert page.locator("canvas").evaluate(is_orange, pixels) == list(neuron.predict(points))
        right = round(4 * neuron.metrics["train_accuracy"])
        assert f"{right} of 4 training rows right" in page.locator("output").inner_text()
        page.locator("input[type=range]").fill("0")
