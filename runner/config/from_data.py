"""Defaults that follow from the user's own table. A truth table is a gate, and rates suit rows."""

import contextlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from runner.config import defaults
from runner.config.defaults import Config, dotted, merged, nested
from runner.config.rates import Lengths, suited_bias, suited_training
from runner.config.spec import RunSpec, spec_of
from runner.datasets import DATASETS
from runner.datasets.own import Given, OwnTable
from runner.datasets.preparation import load_table, prepare
from runner.errors import BadInput, Failure
from runner.settings import AUTO

FOLLOW_DATA = ("training.learning_rate", "training.epochs", "neuron.bias")
_STAND_IN = 0.01  # the rate until the rows are read; if they cannot be, the run says why
_TRIALS_LOOKED_AT = 10  # a row is then almost sure to have been a training row


class DataDefaults:
    """Decides configs, and looks at each table only once for all of them."""

    def __init__(self, given: Given | None = None) -> None:
        self.given = given
        self._gate_inputs: dict[object, int] = {}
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

        def under(usual: Config) -> Config:
            return defaults.decide(merged(config, {"dataset": {"usual": usual}}), follow)

        line = filled["activation"]["usual"]["rates"]
        stand_in: Config = {}
        if filled["dataset"]["usual"].get(line, {}).get("learning_rate") == AUTO:
            stand_in = {line: {"learning_rate": _STAND_IN}}
        decided = under(stand_in)
        spec = self.spec(decided)
        with contextlib.suppress(BadInput, Failure, ArithmeticError):
            if inputs := self._inputs_of_gate(spec):
                return under(_as_for_a_gate(filled, inputs))
            suited: Config = {}
            if stand_in and rate_is_default(filled):
                suited[line] = suited_training(self._lengths_of(spec), spec.learner)
            if filled["neuron"]["bias"] == AUTO:
                suited["bias"] = suited_bias(self._lengths_of(spec), spec.learner)
            if suited:
                return under(merged(stand_in, suited))
        return decided

    def _inputs_of_gate(self, spec: RunSpec) -> int:
        """The number of inputs if the table is a complete truth table, and else 0."""
        source = spec.dataset.source
        if source not in self._gate_inputs:
            table = load_table(spec.dataset, spec.seed)
            self._gate_inputs[source] = len(table.features) if table.is_truth_table else 0
        return self._gate_inputs[source]

    def _lengths_of(self, spec: RunSpec) -> Lengths:
        """The first trial's, with the longest row that any of the first few trials trains on."""
        key = spec.dataset, spec.seed, min(spec.repeats, _TRIALS_LOOKED_AT)
        if key not in self._lengths:
            trials = (prepare(spec.dataset, spec.seed, trial) for trial in range(key[2]))
            found = [Lengths.of(data.examples) for data in trials]
            self._lengths[key] = replace(found[0], longest=max(one.longest for one in found))
        return self._lengths[key]


def rate_is_default(config: Config) -> bool:
    default = defaults.shipped("training/default")["learning_rate"]
    return defaults.section(config, "training").get("learning_rate", AUTO) in (default, AUTO)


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
