"""The one training loop. It is compiled, or interpreted when it must call a user's Python."""

import math
from collections.abc import Callable

import numpy as np

from runner.examples import Floats, Labels
from runner.neurons import state as s
from runner.neurons.jit import compilable, compiled, inlined
from runner.neurons.maths import RELU, STEP, fires
from runner.neurons.scoring import (
    Curve,
    accuracy_and_loss,
    count_errors,
    fill_z,
    respond,
    target,
    z_of,
)
from runner.neurons.state import Integers, Model, Plan, Recorder, Rows, Work
from runner.neurons.vectors import (
    add,
    add_row,
    copy,
    distance,
    dot,
    prefetch,
    shrink_weights,
    two_dots,
)
from runner.streams import draw

# A user's rule: given the weights, a row's number and the rate, it returns the new weights.
Rule = Callable[[Floats, int, float], Floats] | None

BLOW_UP = 1e6  # an unbounded output has diverged once its loss has grown by this factor

compilable(draw)


@compiled
def run_epochs(
    x: Rows,
    y: Labels,
    ends: tuple[int, int, int],
    model: Model,
    plan: Plan,
    work: Work,
    recorder: Recorder,
    rule: Rule,
    curve: Curve,
) -> tuple[int, int, int]:
    """Returns the outcome, the epochs run, and how many vectors `work.kept` is the sum of.

    Reading the rows costs more than the arithmetic on them. So each epoch also scores the result
    of the one before, and the loop trains one epoch ahead of the one that it judges.
    """
    w, curves, counters = work.weights, work.curves, work.counters
    n = ends[0]
    watched, sign = s.VALIDATION_LOSS if ends[1] > n else s.TRAIN_LOSS, 1.0
    if model.shape == STEP:  # its loss is lowest at zero weights, so patience watches its accuracy
        watched, sign = s.VALIDATION_ACCURACY if ends[1] > n else s.TRAIN_ACCURACY, -1.0
    lowest, lowest_at = math.inf, 0
    outcome, epochs, kept_copies, z_is_kept = s.RUNNING, 0, 1, False
    if plan.keep == s.POCKET:
        copy(work.spare, w)
        counters[s.POCKET_ERRORS] = count_errors(w, x, y, n, model, n)

    for epoch in range(plan.epochs + 1):
        moved = distance(w, work.before)
        if outcome == s.RUNNING and epoch > 0 and moved <= plan.tolerance:
            outcome = s.CONVERGED
        averaging = plan.keep == s.AVERAGE and counters[s.STEPS] > 0
        copy(work.candidate, work.spare if averaging or plan.keep == s.POCKET else w)
        copies = counters[s.COPIES] = counters[s.STEPS] if averaging else 1
        copy(work.before, w)

        next_outcome, scored_rows = outcome, 0
        if outcome == s.RUNNING and epoch < plan.epochs and math.isfinite(moved):
            updates, wrong_steps = counters[s.UPDATES], counters[s.WRONG_STEPS]
            next_outcome = run_epoch(x, y, n, epoch + 1, model, plan, work, recorder, rule, curve)
            curves[epoch + 1, s.EPOCH_UPDATES] = counters[s.UPDATES] - updates
            curves[epoch + 1, s.EPOCH_WRONG_STEPS] = counters[s.WRONG_STEPS] - wrong_steps
            if next_outcome == s.RUNNING and plan.order != s.RANDOM_MISTAKE:
                scored_rows = n

        fill_z(work.z, work.candidate, copies, x, scored_rows, model)
        start = 0
        for part in range(3):
            if ends[part] > start:
                accuracy, loss = accuracy_and_loss(work.z, y, start, ends[part], model, curve)
                curves[epoch, 2 * part], curves[epoch, 2 * part + 1] = accuracy, loss
            start = ends[part]
        if not math.isfinite(moved + curves[epoch, s.TRAIN_LOSS]):
            outcome, z_is_kept = s.DIVERGED, False
            break  # the result stays that of the last finite epoch

        epochs = epoch
        if epoch % plan.snapshot_every == 0:
            copy(work.snapshots[epoch // plan.snapshot_every], work.before)
        if sign * curves[epoch, watched] < lowest:
            lowest, lowest_at = sign * curves[epoch, watched], epoch
        z_is_kept = plan.keep != s.BEST_VALIDATION or epoch == 0 or validates_better(curves, epoch)
        if z_is_kept:
            copy(work.kept, work.candidate)
            kept_copies = copies
        else:
            for column in range(s.EPOCH_UPDATES):
                curves[epoch, column] = curves[epoch - 1, column]

        grown = curves[epoch, s.TRAIN_LOSS] > BLOW_UP * (1 + curves[0, s.TRAIN_LOSS])
        if grown and model.shape >= RELU:
            outcome = s.DIVERGED
        elif outcome == s.RUNNING and epoch - lowest_at >= plan.patience:
            outcome = s.STALLED
        if outcome != s.RUNNING:
            break
        outcome = next_outcome

    if not z_is_kept:
        fill_z(work.z, work.kept, kept_copies, x, 0, model)
    return outcome, epochs, kept_copies


@compilable
def run_epoch(
    x: Rows,
    y: Labels,
    n: int,
    epoch: int,
    model: Model,
    plan: Plan,
    work: Work,
    recorder: Recorder,
    rule: Rule,
    curve: Curve,
) -> int:
    w, order, errors, counters = work.weights, work.order, work.errors, work.counters
    candidate, copies = work.candidate, counters[s.COPIES]
    slowing = 1 + plan.decay * (epoch - 1)
    look_ahead = 2 + 2048 // (x.shape[1] + 64)
    recording = len(recorder.steps) > 0
    if plan.order == s.SHUFFLE or (plan.order == s.SHUFFLE_ONCE and epoch == 1):
        for place in range(n):
            draw_into(order, place, plan.order_key, counters)

    outcome, clean = s.RUNNING, True
    for start in range(0, n, plan.batch_size):
        size = min(plan.batch_size, n - start)
        first = start
        if plan.order == s.RANDOM_MISTAKE:
            first = find_mistake(x, y, model, plan, work, curve)
            if first == n:
                outcome = s.CONVERGED
                break

        # Every row of the batch meets the same weights.
        updating, any_wrong, first_record = False, False, counters[s.TRACED]
        for k in range(size):
            row = order[first + k]
            if rule is None and first + k + look_ahead < n:
                prefetch(x, order[first + k + look_ahead])
            wx, candidate_x = two_dots(w, candidate, x, row)
            work.z[row] = z_of(candidate_x, candidate, copies, x, row, model.threshold, model)
            z, output, errors[k] = judge(wx, w, x, y, row, model, plan.margin, curve)
            updating = updating or errors[k] != 0
            newly_wrong = not any_wrong and fires(z, model.cut, model.fires_at_tie) != (y[row] == 1)
            any_wrong = any_wrong or newly_wrong
            if recording:
                record(recorder, counters, newly_wrong, w, epoch, row, z, output, k == size - 1)

        changed = w
        if rule is not None:
            changed = rule(w, order[first], plan.rates[y[order[first]]] / slowing)
            updating = bool((changed != w).any())
        if plan.keep == s.AVERAGE and (updating or plan.shrinkage > 0):
            add(work.spare, float(counters[s.STEPS_HELD]), w)
            counters[s.STEPS_HELD] = 0
        if plan.shrinkage > 0:
            shrink_weights(w, 1 - plan.shrinkage / slowing)
        if rule is not None:
            copy(w, changed)
        elif updating:
            for k in range(size):  # w += rate * error * x, averaged over the batch
                if errors[k] != 0:
                    row = order[first + k]
                    step = plan.rates[y[row]] / (size * slowing) * errors[k]
                    add_row(w, step, x, row, plan.bias_input)

        counters[s.STEPS] += 1
        counters[s.STEPS_HELD] += 1
        counters[s.WRONG_STEPS] += 1 if any_wrong else 0
        if updating:
            clean = False
            counters[s.UPDATES] += 1
            if plan.keep == s.POCKET:
                wrong = count_errors(w, x, y, n, model, counters[s.POCKET_ERRORS])
                if wrong < counters[s.POCKET_ERRORS]:
                    counters[s.POCKET_ERRORS] = wrong
                    copy(work.spare, w)
        if recording:
            for entry in range(first_record, counters[s.TRACED]):
                copy(recorder.after[entry], w)
        if work.stop[0] or (recording and counters[s.TRACED] == len(recorder.steps)):
            outcome = s.STOPPED
            break
        if counters[s.UPDATES] >= plan.max_updates:
            outcome = s.UPDATE_LIMIT
            break

    if plan.keep == s.AVERAGE:
        add(work.spare, float(counters[s.STEPS_HELD]), w)
        counters[s.STEPS_HELD] = 0
    if outcome == s.RUNNING and clean and plan.stops_when_clean:
        # L2 moves the weights even in a clean epoch, and a user's rule may just have given up.
        settled = rule is None and plan.shrinkage == 0
        if settled or count_errors(w, x, y, n, model, 1) == 0:
            outcome = s.CONVERGED
    return outcome


@compilable
def judge(
    wx: float,
    w: Floats,
    x: Rows,
    y: Labels,
    row: int,
    model: Model,
    margin: float,
    curve: Curve,
) -> tuple[float, float, float]:
    """One row's z, output and error. The error times x is the way that the weights should move."""
    z = z_of(wx, w, 1, x, row, model.threshold, model)
    output, slope = respond(model, z, curve)
    t = target(model, y[row])
    if model.shape == STEP:
        if margin < 0:
            return z, output, t - output
        side = 2 * t - 1
        beyond = z_of(wx, w, 1, x, row, model.threshold + side * margin, model)
        return z, output, (side if side * beyond <= 0 else 0.0)
    # Cross-entropy's derivative cancels the sigmoid's slope, all but its steepness.
    return z, output, (t - output) * (model.steepness if model.cross_entropy else slope)


@compilable
def find_mistake(x: Rows, y: Labels, model: Model, plan: Plan, work: Work, curve: Curve) -> int:
    """Shuffle as far as the first row that calls for an update, and return its place."""
    for place in range(len(work.order)):
        draw_into(work.order, place, plan.order_key, work.counters)
        row = work.order[place]
        z, _, error = judge(
            dot(work.weights, x, row), work.weights, x, y, row, model, plan.margin, curve
        )
        wrong = fires(z, model.cut, model.fires_at_tie) != (y[row] == 1)
        if wrong or (model.shape == STEP and error != 0):
            return place
    return len(work.order)


@inlined
def draw_into(order: Integers, place: int, key: int, counters: Integers) -> None:
    """One step of Fisher and Yates's shuffle."""
    other = place + int(draw(np.uint64(key), np.uint64(counters[s.DRAWS])) * (len(order) - place))
    counters[s.DRAWS] += 1
    order[place], order[other] = order[other], order[place]


@compilable
def validates_better(curves: Floats, epoch: int) -> bool:
    gain = curves[epoch, s.VALIDATION_ACCURACY] - curves[epoch - 1, s.VALIDATION_ACCURACY]
    lower = curves[epoch, s.VALIDATION_LOSS] < curves[epoch - 1, s.VALIDATION_LOSS]
    return bool(gain > 0 or (gain == 0 and lower))


@compilable
def record(
    recorder: Recorder,
    counters: Integers,
    is_mistake: bool,
    w: Floats,
    epoch: int,
    row: int,
    z: float,
    output: float,
    ends_batch: bool,
) -> None:
    entry, every = counters[s.TRACED], recorder.mistakes_every
    wanted = every == 0 or (is_mistake and counters[s.WRONG_STEPS] % every == 0)
    counters[s.SHOWN] += 1
    if wanted and counters[s.SHOWN] > recorder.skip and entry < len(recorder.steps):
        recorder.steps[entry, 0], recorder.steps[entry, 1] = epoch, row
        recorder.steps[entry, 2], recorder.steps[entry, 3] = z, output
        recorder.steps[entry, 4] = ends_batch
        copy(recorder.before[entry], w)
        counters[s.TRACED] += 1
