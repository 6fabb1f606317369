"""Defaults that follow from the user's own table. A truth table is a gate, and rates suit rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from runner.config import defaults
from runner.config.defaults import Config, dotted, merged, nested
from runner.config.rates import Lengths, suited
from runner.config.spec import BIAS, EPOCHS, RATE, RunSpec, spec_of
from runner.datasets import DATASETS
from runner.datasets.base import TEST, Table
from runner.datasets.own import Given, OwnTable
from runner.datasets.preparation import load_table, prepare
from runner.errors import BadInput, Failure
from runner.examples import is_sparse
from runner.settings import AUTO

_STAND_IN = 0.01  # the rate until the rows are read; if they cannot be, the run says why


class DataDefaults:
    """Decides configs, and looks at each table only once for all of them."""

    def __init__(self, given: Given | None = None) -> None:
        self.given = given
        self.undecided: dict[RunSpec, list[str]] = {}  # what waits for a table that cannot be read
        self._faults: dict[object, Exception] = {}
        self._lengths: dict[object, Lengths] = {}

    def spec(self, decided: Config) -> RunSpec:
        spec = spec_of(decided)
        if self.given is None:
            return spec
        data: dict[str, Any] = {"given": self.given}
        return replace(spec, dataset=replace(spec.dataset, **data))

    def decide(
        self, config: Config, follow: Callable[[Config], Config] = defaults.follow_references
    ) -> Config:
        """As `defaults.decide`, with the dataset's `usual` values made to suit its rows."""
        filled = defaults.with_defaults(config)
        if not issubclass(DATASETS[filled["dataset"]["name"]], OwnTable):
            return defaults.decide(config, follow)

        def under(usual: Config, **more: Any) -> Config:
            return defaults.decide(merged(config, {"dataset": {"usual": usual}}) | more, follow)

        line = filled["activation"]["usual"]["rates"]
        usual: Config = {}
        if filled["dataset"]["usual"].get(line, {}).get("learning_rate") == AUTO:
            usual = {line: {"learning_rate": _STAND_IN}}
        decided = under(usual)
        spec = self.spec(decided)
        keys = _left_to_rows(filled, line, spec)
        try:
            table = self._table(spec)
            if table.is_truth_table:
                return under(_as_for_a_gate(filled, len(table.features)))
            if suited_to_table := _usual_for(table):
                usual |= suited_to_table
                decided = under(usual)
                spec = self.spec(decided)
            values = suited(self._lengths_of(spec), spec.learner) if keys else {}
        except (BadInput, Failure, ArithmeticError):
            self.undecided[spec] = keys
            return decided
        places = {RATE: f"{line}.learning_rate", EPOCHS: f"{line}.epochs", BIAS: "bias"}
        for key in keys:
            usual = merged(usual, nested(places[key], values[key]))
        return under(usual, from_rows=filled["from_rows"] or keys) if keys else decided

    def _table(self, spec: RunSpec) -> Table:
        """A table that cannot be read is tried only once, however many jobs name it."""
        source = spec.dataset.source
        if source not in self._faults:
            try:
                return load_table(spec.dataset, 0)
            except (BadInput, Failure) as fault:
                self._faults[source] = fault
        raise self._faults[source].with_traceback(None)

    def _lengths_of(self, spec: RunSpec) -> Lengths:
        key = spec.dataset, spec.seed
        if key not in self._lengths:
            self._lengths[key] = Lengths.of(prepare(spec.dataset, spec.seed).examples)
        return self._lengths[key]


def _usual_for(table: Table) -> Config:
    """Test rows of its own need no split. Scaling would fill sparse rows, and spares words."""
    usual: Config = {}
    if table.part is not None and (table.part == TEST).any():
        usual["test_fraction"] = 0.0
    if is_sparse(table.x) and table.word_count in (0, len(table.features)):
        usual["scale"] = "none"
    return usual


def _left_to_rows(filled: Config, line: str, spec: RunSpec) -> list[str]:
    """The settings that nobody has given a value, neither directly nor under `usual`."""
    training, ours = filled["training"], defaults.defaults_for(filled)
    usual, our_usual = (c["dataset"]["usual"].get(line, {}) for c in (filled, ours))
    keys = []
    is_default = {key: training[key] == ours["training"][key] for key in ours["training"]}
    if is_default["learning_rate"] and usual.get("learning_rate") == AUTO:
        keys.append(RATE)
        if is_default["epochs"] and usual["epochs"] == our_usual["epochs"]:
            keys.append(EPOCHS)
    if filled["neuron"]["bias"] == AUTO and spec.learner.cut:
        keys.append(BIAS)
    return keys


def _as_for_a_gate(filled: Config, inputs: int) -> Config:
    """What is usual for a gate, except where the user's own files say otherwise."""
    gate = defaults.shipped("dataset/and")
    usual = gate["usual"] | {key: gate[key] for key in ("scale", "test_fraction")}
    for key, epochs in dotted(gate["usual"]):
        if key.endswith(".epochs"):
            usual = merged(usual, nested(key, defaults.epochs_for_gate(inputs, epochs)))
    ours = dict(dotted(defaults.defaults_for(filled)["dataset"]["usual"]))
    for key, value in dotted(filled["dataset"]["usual"]):
        if value != ours.get(key):
            usual = merged(usual, nested(key, value))
    return dict(usual)
