"""Every command's arguments. This imports nothing heavy, so help and completion stay quick."""

import argparse
import contextlib
import textwrap
from pathlib import Path
from typing import NoReturn

from runner.config.folders import CHOICES, members, search_path
from runner.errors import BadInput
from runner.reports.layout import WIDTH
from runner.reports.tables import FORMATS

# Each command's function, which is imported only when it is called, and its job.
COMMANDS = {
    "run": ("run:run", "train, evaluate and log one run, or a sweep with -m"),
    "explain": ("explain:explain", "one forward pass, term by term"),
    "compare": ("browsing:compare", "a table of stored runs"),
    "report": ("handing_in:report", "one offline HTML page for a run, a sweep or a bundle"),
    "diff": ("trained:diff", "the settings in which two runs differ, and the step where they part"),
    "predict": ("trained:predict", "outputs and classes for new rows, e-mails or images"),
    "export": ("handing_in:export", "one zip file to hand in"),
    "verify": ("handing_in:verify", "recompute what was handed in, and judge it"),
    "ui": ("browsing:ui", "open the runs in the MLflow UI"),
    "list": ("choices:show_list", "the datasets, neurons, activations, experiments and settings"),
}
_RUN = "a run's id, the start of one, or `last`"
_EXAMPLES = """examples:
  neuron run                                  a perceptron learns AND
  neuron run dataset=xor training.trace=true  each step, as when worked by hand
  neuron run -m neuron=perceptron,sigmoid dataset=spam 'seed=range(5)'
  neuron run -m experiment=lectures
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See `{self.prog} --help`.")

    def format_help(self) -> str:
        if self.prog not in ("neuron", "neuron run"):
            return super().format_help()
        heading = "choices (`neuron list` describes them and every setting):"
        lines = [super().format_help(), _EXAMPLES, heading]
        for group in CHOICES:
            names, label = " ".join(members(group, search_path())), f"  {group}=".ljust(15)
            lines += textwrap.wrap(names, WIDTH, initial_indent=label, subsequent_indent=" " * 15)
        return "\n".join(lines) + "\n"


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be above 0 seconds, but {text} was given")


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = _Parser(prog="neuron", description="Experiments with a single neuron.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    commands: dict[str, argparse.ArgumentParser] = {
        name: subparsers.add_parser(name, help=job, description=job[0].upper() + job[1:] + ".")
        for name, (_, job) in COMMANDS.items()
    }
    for name in set(COMMANDS) - {"run", "list"}:
        commands[name].add_argument("--uri", help="the MLflow store, as in tracking.uri")

    add = commands["run"].add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="settings, in Hydra's grammar")
    add("-m", "--multirun", action="store_true", help="sweep over lists, range(...) and glob(...)")
    add("--dry-run", action="store_true", help="list what would run, be reused or be left out")
    add("-c", "--cfg", choices=("job", "hydra", "all"), help="show the config instead of running")
    add("--resolve", action="store_true", help="with --cfg: resolve interpolations")
    add("-p", "--package", help="with --cfg: show only this part")
    topics = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")
    about = "Hydra's account of the composition"
    add("-i", "--info", nargs="?", const="all", choices=topics, metavar="TOPIC", help=about)
    about = "a folder of your own groups and experiments"
    add("-cd", "--config-dir", "-cp", "--config-path", type=Path, metavar="DIR", help=about)
    add("-cn", "--config-name", metavar="NAME", help="the same as experiment=NAME")
    about = 'for bash: eval "$(neuron -sc install=bash)"; also zsh and fish'
    add("-sc", "--shell-completion", action="store_true", help=about)

    add = commands["explain"].add_argument
    add("run", nargs="?", metavar="RUN", help=f"take the neuron from {_RUN}")
    add("--inputs", required=True, help="the raw inputs, as in 4,0.2,2")
    add("--weights", help="one for each input, as in 0.8,0.5,0.3")
    add("--bias", help="default 0")
    add("--threshold", help="default 0")
    add("--tie", choices=("one", "zero"), help="the output exactly at the threshold; default one")

    add = commands["compare"].add_argument
    add("runs", nargs="*", metavar="RUN", help=f"{_RUN}; default: every run in the store")
    add("--experiment", metavar="NAME", help="every run of this MLflow experiment")
    about = "as in dataset=spam, 'test_accuracy>0.8' or neuron=perceptron,sigmoid; may be repeated"
    add("--filter", action="append", default=[], metavar="TEST", help=about)
    add("--sort", metavar="COLUMN", help="a setting or metric; -COLUMN for the largest first")
    add("--group-by", metavar="KEY,...", help="fold together all runs that agree in these settings")
    add("--each", action="store_true", help="a row for each run, with its id")
    add("--show", metavar="NAME,...", help="further metrics to show")
    add("--rank-by", metavar="METRIC", help="what picks the best setting, as in rank_by")

    add = commands["report"].add_argument
    add("runs", nargs="*", default=["last"], metavar="RUN", help=f"{_RUN} (the default); or a zip")
    about = "default report.html"
    add("-o", "--output", type=Path, default=Path("report.html"), metavar="FILE", help=about)
    add("--figures", type=Path, metavar="DIR", help="also write each figure there, as PNG and PDF")
    about = "with --figures: those of every run of a sweep, in folders named after the runs"
    add("--each", action="store_true", help=about)

    pair = f"two of them, or one sweep of two runs: {_RUN}"
    commands["diff"].add_argument("runs", nargs="+", metavar="RUN", help=pair)

    add = commands["predict"].add_argument
    add("run", metavar="RUN", help=f"{_RUN}; or a bundle. A sweep stands for its winner")
    add("files", nargs="+", type=Path, metavar="FILE", help="tables, e-mails, images, or folders")
    add("--metrics", action="store_true", help="only the metrics, from the labels in FILE")
    add("--bare", action="store_true", help="only the classes, one on each line, with no header")
    add("--header", choices=("true", "false"), help="as dataset.header")
    add("--decimal", choices=("point", "comma"), help="as dataset.decimal")
    add("--sheet", metavar="NAME", help="as dataset.sheet")
    add("--charset", metavar="NAME", help="as dataset.charset")
    about = "write only each row's id and class, ready to submit"
    add("-o", "--output", type=Path, metavar="FILE.csv", help=about)

    add = commands["export"].add_argument
    add("run", nargs="?", default="last", metavar="RUN", help=f"{_RUN} (the default)")
    add("-o", "--output", type=Path, required=True, metavar="FILE.zip")
    add("--partial", action="store_true", help="export a sweep that lacks some of its runs")

    add = commands["verify"].add_argument
    add("files", nargs="+", metavar="FILE.zip", help=f"bundles, or a folder of them; or {_RUN}")
    add("--against", type=Path, metavar="FILE.yaml", help="the assignment, as an experiment file")

    for name in ("report", "verify"):
        add = commands[name].add_argument
        add("--run-code", action="store_true", help="run a bundle's Python; this is no sandbox")
        about = "for each bundle; default 60"
        add("--time-limit", type=_seconds, default=60, metavar="SECONDS", help=about)

    for name in ("compare", "predict", "verify"):
        commands[name].add_argument("--format", choices=FORMATS, default="table")

    add = commands["ui"].add_argument
    add("run", nargs="?", metavar="RUN", help=f"{_RUN}; default: the latest sweep or single runs")
    add("--port", type=int, help="default: 5000, or a free one if that is taken")
    add("--no-browser", action="store_true", help="only print the address")

    kinds = ("datasets", "neurons", "activations", "training", "experiments", "settings")
    commands["list"].add_argument("topic", nargs="?", choices=kinds, help="default: all of them")
    return parser, commands
