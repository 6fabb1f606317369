"""Turn a learner and examples into the loop's arguments, and the loop's arrays into a result."""

import math
from dataclasses import dataclass, field

import numpy as np

from runner.examples import Examples, Floats, Indices, Labels
from runner.neurons import state as s
from runner.neurons.jit import interpreted
from runner.neurons.loop import run_epochs
from runner.neurons.maths import fires
from runner.neurons.own import own_curve, own_rule
from runner.neurons.scoring import accuracy_and_loss, fill_outputs, fill_z
from runner.neurons.specs import Learner, NeuronSpec
from runner.neurons.units import WHOLE_LIMIT, Units, choose_units
from runner.streams import normals, stream, uniforms

_MOST_SNAPSHOTS = 1000
_MOST_SNAPSHOT_NUMBERS = 10**6
_NEVER = 2**62


@dataclass(frozen=True)
class Stop:
    """Lets another thread end the training."""

    flag: Labels = field(default_factory=lambda: np.zeros(1, np.uint8))

    def request(self) -> None:
        self.flag[0] = 1

    def __bool__(self) -> bool:
        return bool(self.flag[0])


@dataclass(frozen=True)
class Recording:
    """Which steps to record. Training ends once there are `most` of them."""

    most: int = 0
    skip: int = 0
    mistakes_every: int = 0


@dataclass(frozen=True)
class Trace:
    """One entry for each recorded row. Weight vectors end with the bias."""

    epochs: Indices
    rows: Indices
    z: Floats  # with the threshold still in it, as on paper
    outputs: Floats
    ends_batch: Floats
    before: Floats
    after: Floats  # once the row's whole batch is applied


@dataclass(frozen=True)
class Fit:
    weights: Floats
    bias: float
    outcome: str
    epochs: int
    updates: int
    exact: bool
    z: Floats  # of every row, less the threshold
    curves: Floats  # a row for each epoch from 0; the columns are in `state`
    snapshots: Floats  # the moving weights and bias at the end of every `snapshot_every` epochs
    snapshot_every: int
    last: Floats  # the moving weights and bias at the end, whichever were kept
    cycle: tuple[int, int] | None  # two epochs that ended on the same weights
    trace: Trace | None


def starting_weights(neuron: NeuronSpec, features: int, seed: int, trial: int) -> Floats:
    """Random weights have four decimals, times the spread, so that a student can copy them."""
    start = np.zeros(features + 1)
    start[-1] = neuron.bias
    if isinstance(neuron.weights, tuple):
        start[:-1] = neuron.weights
    elif neuron.weights != "zeros":
        key = stream(seed, trial, "start")
        uniform = neuron.weights == "uniform"
        draws = np.round(2 * uniforms(key, features) - 1, 4) if uniform else normals(key, features)
        start[:-1] = [float(f"{value * neuron.spread:.12g}") for value in draws.tolist()]
    return start


def train(
    learner: Learner,
    examples: Examples,
    seed: int = 0,
    trial: int = 0,
    recording: Recording = Recording(),
    stop: Stop | None = None,
) -> Fit:
    if learner.neuron.file is not None and examples.x.dtype != np.float64:
        examples = Examples(examples.real(), examples.y, examples.ends)
    start = starting_weights(learner.neuron, examples.x.shape[1], seed, trial)
    units, examples, doubt = choose_units(learner, examples, start)
    model = _model(learner, units.threshold, examples.divisor, units.units_per_z, doubt)
    plan = _plan(learner, examples, units, stream(seed, trial, "order"))
    work = _work(plan, examples, units.count(start), Stop() if stop is None else stop)
    recorder = s.Recorder(
        recording.skip,
        recording.mistakes_every,
        np.empty((recording.most, 5)),
        np.empty((recording.most, len(start))),
        np.empty((recording.most, len(start))),
    )
    rule, curve = own_rule(learner, examples), own_curve(learner)
    arguments = (
        _rows(examples),
        examples.y,
        examples.ends,
        model,
        plan,
        work,
        recorder,
        rule,
        curve,
    )
    if rule is None and curve is None:
        code, epochs, copies = run_epochs(*arguments)
    else:
        with np.errstate(all="ignore"):  # divergence is an outcome, not a warning
            code, epochs, copies = interpreted(run_epochs)(*arguments)

    kept = units.value(work.kept, int(copies))
    curves = work.curves[: epochs + 1]
    snapshots = work.snapshots[: epochs // plan.snapshot_every + 1]
    cycle = _cycle(snapshots, plan) if code == s.RUNNING else None
    return Fit(
        weights=kept[:-1],
        bias=float(kept[-1]),
        outcome="cycle" if cycle else _outcome(code, plan),
        epochs=epochs,
        updates=int(curves[:, s.EPOCH_UPDATES].sum()),
        exact=units.exact and bool(abs(snapshots).max() < WHOLE_LIMIT),
        z=work.z,
        curves=curves,
        snapshots=units.value(snapshots),
        snapshot_every=plan.snapshot_every,
        last=units.value(work.before),
        cycle=cycle,
        trace=_trace(recorder, work, epochs, units, learner) if recording.most else None,
    )


def _rows(examples: Examples) -> s.Rows:
    return np.ascontiguousarray(examples.x).view(np.uint8)


def _outcome(code: int, plan: s.Plan) -> str:
    if plan.epochs == 0 and code == s.RUNNING:
        return "evaluated"
    at_limit = "epoch_limit" if plan.stops_when_clean or plan.tolerance >= 0 else "completed"
    return (at_limit, "converged", "diverged", "update_limit", "stalled", "stopped")[code]


def _cycle(snapshots: Floats, plan: s.Plan) -> tuple[int, int] | None:
    """With a fixed order and rate, weights that come back once come back for ever."""
    if not plan.stops_when_clean or plan.order not in (s.STORED, s.SHUFFLE_ONCE) or plan.decay:
        return None
    seen: dict[bytes, int] = {}
    for place, snapshot in enumerate(snapshots):
        earlier = seen.setdefault(snapshot.tobytes(), place)
        if earlier != place:
            return earlier * plan.snapshot_every, place * plan.snapshot_every
    return None


def _model(
    learner: Learner, threshold: float, one: int, units_per_z: float, doubt: float
) -> s.Model:
    return s.Model(
        shape=learner.activation.definition.shape,
        steepness=learner.activation.steepness or 1.0,
        fires_at_tie=learner.fires_at_tie,
        cut=float(learner.cut),
        low_target=float(learner.low_target),
        cross_entropy=learner.training.loss == "cross_entropy",
        threshold=threshold,
        one=float(one),
        units_per_z=units_per_z,
        doubt=doubt,
    )


def _plan(learner: Learner, examples: Examples, units: Units, order_key: int) -> s.Plan:
    training, n = learner.training, examples.ends[0]
    has_margin = training.margin > 0 or learner.activation.tie == "mistake"
    room = min(_MOST_SNAPSHOTS, _MOST_SNAPSHOT_NUMBERS // examples.x.shape[1] + 1)
    return s.Plan(
        epochs=training.epochs,
        rates=units.rates,
        batch_size=n if training.batch_size == "all" else min(int(training.batch_size), n),
        order=s.ORDERS.index(training.order),
        order_key=order_key,
        keep=s.KEEPS.index(training.keep),
        bias_input=float(examples.divisor * learner.neuron.learn_bias),
        margin=units.margin if has_margin else -1.0,
        shrinkage=training.learning_rate * training.l2,
        decay=training.decay,
        stops_when_clean=learner.neuron.definition.rule != "gradient",
        tolerance=-1.0 if training.tolerance is None else training.tolerance,
        patience=training.patience or _NEVER,
        max_updates=training.max_updates or _NEVER,
        snapshot_every=max(1, math.ceil(training.epochs / room)),
    )


def _work(plan: s.Plan, examples: Examples, start: Floats, stop: Stop) -> s.Work:
    size = len(start)
    padded = -(-size // 8) * 8
    block = np.zeros(5 * padded + 8)
    # Wide rows are a third faster when the weights start on a cache line.
    first = -block.ctypes.data % 64 // 8 if size > 32 else 0
    weights, before, spare, candidate, kept = block[first : first + 5 * padded].reshape(5, padded)[
        :, :size
    ]
    weights[:] = before[:] = kept[:] = start
    return s.Work(
        weights=weights,
        before=before,
        spare=spare,
        candidate=candidate,
        kept=kept,
        order=np.arange(examples.ends[0], dtype=np.int64),
        errors=np.empty(plan.batch_size),
        counters=np.zeros(s.TRACED + 1, np.int64),
        z=np.empty(len(examples.y)),
        curves=np.zeros((plan.epochs + 1, 8)),
        snapshots=np.zeros((plan.epochs // plan.snapshot_every + 1, size)),
        stop=stop.flag,
    )


def _trace(
    recorder: s.Recorder, work: s.Work, last_epoch: int, units: Units, learner: Learner
) -> Trace:
    count = np.count_nonzero(recorder.steps[: work.counters[s.TRACED], 0] <= last_epoch)
    epochs, rows, z, outputs, ends_batch = recorder.steps[:count].T
    z = z + learner.threshold
    if units.exact:  # a large threshold, taken off and put back, leaves rounding errors
        z = np.rint(z * units.units_per_z) / units.units_per_z
    return Trace(
        epochs=epochs.astype(np.intp),
        rows=rows.astype(np.intp),
        z=z,
        outputs=outputs,
        ends_batch=ends_batch,
        before=units.value(recorder.before[:count]),
        after=units.value(recorder.after[:count]),
    )


@dataclass(frozen=True)
class Responder:
    """A learner's neuron with weights supplied from outside, for analysis and prediction."""

    learner: Learner

    @property
    def _plain_model(self) -> s.Model:
        return _model(self.learner, 0.0, 1, 1.0, 0.0)

    def z(self, w: Floats, examples: Examples) -> Floats:
        """The weighted sums less the threshold, exact where weights and inputs are decimals."""
        units, examples, doubt = choose_units(self.learner.at_rest, examples, w)
        model = _model(self.learner, units.threshold, examples.divisor, units.units_per_z, doubt)
        z = np.empty(len(examples.y))
        fill_z(z, np.array(units.count(w)), 1, _rows(examples), 0, model)
        return z

    def outputs(self, z: Floats) -> Floats:
        outputs, curve = np.empty(z.size), own_curve(self.learner)
        fill = fill_outputs if curve is None else interpreted(fill_outputs)
        fill(outputs, np.ascontiguousarray(z).ravel(), self._plain_model, curve)
        return outputs.reshape(z.shape)

    def classes(self, z: Floats) -> Labels:
        fired: Labels = fires(z, self.learner.cut, self.learner.fires_at_tie).view(np.uint8)
        return fired

    def accuracy_and_loss(self, z: Floats, y: Labels) -> tuple[float, float]:
        return accuracy_and_loss(z, y, 0, len(y), self._plain_model, own_curve(self.learner))
