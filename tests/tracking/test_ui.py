"""The MLflow UI, in headless Chromium."""

# ruff: noqa: F811
import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import requests
from browser import check_report, marked_up, page  # noqa: F401
from playwright.sync_api import expect
from support import (
    NEURON,
    ROOT,
    Store,
    free_port,
    inside,
    neuron,
    running,
    served,
    wait_until,
    write,
)

pytestmark = pytest.mark.system
EPOCHS = ("run", "-m", "seed=0,1,2", "analysis=none")


@contextlib.contextmanager
def ui(*words):
    command = [NEURON, "ui", *words, "--no-browser", "--port", free_port()]
    with running(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()


def column(page, name, rows):
    """A column of the runs table from the top, once it has so many rows."""
    cells = page.locator(f".ag-cell[col-id='{name}']")
    expect(cells).to_have_count(rows)
    place = "cell => Number(cell.parentElement.getAttribute('row-index'))"
    in_order = sorted(cells.all(), key=lambda cell: cell.evaluate(place))
    return [cell.inner_text().strip() for cell in in_order]


def test_it_opens_on_the_whole_of_a_widened_sweep_with_the_best_first(page, store):
    inside(*EPOCHS, "training.epochs=1,100,2")
    inside(*EPOCHS, "training.epochs=1,100,2,0")
    newer, older = store.parents()
    for run in (*store.runs(f"tags.mlflow.parentRunId = '{older.info.run_id}'"), older):
        store.client.delete_run(run.info.run_id)
    with ui() as address:
        page.goto(address)
        assert column(page, "params.`training.epochs`", 12)[:3] == ["100"] * 3
        accuracies = list(map(float, column(page, "metrics.`train_accuracy`", 12)))
        assert accuracies == sorted(accuracies, reverse=True) and accuracies[0] == 1
        expect(
            page.locator(".ag-cell[col-id='metrics.`train_accuracy`']").first
        ).to_be_in_viewport()
        name = page.get_by_role("link", name="100, seed 0 (epochs)")
        assert name.evaluate("link => link.scrollWidth <= link.clientWidth")

        page.goto(address.replace("/runs?", f"/runs/{newer.info.run_id}?").partition("&")[0])
        expect(page.get_by_role("table").filter(has_text="train_accuracy").first).to_be_visible()
        link = page.get_by_role("link", name="Their curves").get_attribute("href")
        page.goto(address.partition("#")[0] + link)
        plot = page.locator(".js-plotly-plot").first
        expect(plot.locator(".trace.scatter").first).to_be_attached()
        drawn = "plot => plot.data.filter(line => line.y.length).map(line => line.uuid)"
        wait_until(lambda: len(set(plot.evaluate(drawn)) - {None}) == 12)


def test_the_breadcrumb_keeps_every_run_in_sight(page, store):
    inside("run", "-m", "neuron=perceptron,sigmoid")
    with ui() as address:
        page.goto(address)
        page.get_by_role("link", name="sigmoid", exact=True).click()
        page.get_by_test_id("experiment-observatory-link-runs").click()
        expect(page).to_have_url(re.compile(r"/experiments/\d+/runs(\?|$)"))
        expect(page.get_by_role("link", name="Model registry")).to_be_visible()
        # MLflow's guard against other sites holds for our page too.
        home = address.partition("#")[0]
        assert requests.get(home, headers={"Host": "example.org"}, timeout=30).status_code == 403


def test_the_activation_comparisons_of_two_runs_line_up(page, store):
    inside("run")
    inside("run", "neuron=sigmoid")
    with ui() as address:
        page.goto(address)
        assert column(page, "params.`neuron`", 2) == ["sigmoid", "perceptron"]
        page.goto(f"{address}&compareRunsMode=ARTIFACT")
        page.reload()
        page.get_by_placeholder("Filter by input").fill("step: accuracy")
        row = page.locator(".ag-center-cols-container").last.locator(".ag-row")
        expect(row).to_have_count(1)
        expect(row.locator(".ag-cell")).to_have_text(["step: accuracy", "1", "1"])


def test_names_in_a_description_stay_text(page, store):
    name = "<img src=x> *a* [b](c) :smile: www.d.org.csv"
    write(name, "a,y\n" + "0,0\n1,1\n" * 10)
    inside(*EPOCHS, "dataset=file", f"dataset.path='{name}',{shutil.copy(name, 'e.csv')}")
    with ui() as address:
        page.goto(address.replace("/runs?", f"/runs/{store.parents()[0].info.run_id}?"))
        cell = page.get_by_role("cell", name=name, exact=True)
        expect(cell).to_be_visible()
        expect(cell.locator("*")).to_have_count(0)


def test_a_sweep_of_the_first_release_opens_with_the_runs_that_it_reused(page):
    shutil.unpack_archive(ROOT / "tests/released/store.zip")
    widened, _ = Store().parents("neuron-runner")
    with ui(widened.info.run_id[:8]) as address:
        page.goto(address)
        neurons = column(page, "params.`neuron`", 6)
    (best,) = re.findall(r"Best on blobs: (\w+)", inside("compare", widened.info.run_id).stdout)
    assert neurons[:3] == [best] * 3


def test_students_who_share_an_experiment_each_open_on_their_own_sweep(page):
    place = ("--backend-store-uri", "sqlite:///class.db", "--artifacts-destination", "files")
    with served("server", *place, "--workers", 1) as server:
        links = {}
        laptops = {"ann": "training.epochs=1,100", "bo": "training.epochs=1,100,2"}
        for student, grid in laptops.items():
            neuron(*EPOCHS, grid, f"tracking.uri={server}", env=laptop(student))
        for student in laptops:
            done = neuron("ui", "--no-browser", "--uri", server, env=laptop(student))
            links[student] = done.stdout.splitlines()[0]
        for student, rows in (("ann", 6), ("bo", 9)):
            page.goto("about:blank")
            page.goto(links[student])
            assert column(page, "params.`training.epochs`", rows)[:3] == ["100"] * 3


def laptop(student):
    """A cache of locks of its own. The compiled loop is shared."""
    return {"NEURON_CACHE_DIR": student, "NUMBA_CACHE_DIR": os.environ["NEURON_CACHE_DIR"]}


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
        for name in ("OR, perceptron", "and.csv, perceptron"):
            row = page.get_by_role("row").filter(has=page.get_by_role("link", name=name))
            row.hover()
            row.get_by_role("checkbox").first.check()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_text("Comparing 2 Runs").first).to_be_visible()
        expect(
            page.get_by_role("row").filter(has_text="updates").filter(has_text="11").first
        ).to_contain_text("5")

        page.goto(address.partition("&")[0])
        page.reload()
        expect(page.get_by_role("link", name="2 runs: tie zero, mistake on AND")).to_be_visible()

        page.goto(address.replace("/runs?", f"/runs/{marked_up.run_id}/artifacts/report.html?"))
        check_report(page.frame_locator("iframe").first)
        children = ui.children(recursive=True)
        ui.terminate()
        assert ui.wait() == 0
        assert not [
            child for child in children if child.is_running() and child.status() != "zombie"
        ]
    assert len(Store(moved).results()) == 4
