"""The one training loop: a step, an epoch of steps, and a row of epochs.

Numba compiles this very code. With a user's own rule or activation, Python runs it as it stands.
"""

import math

from runner.neurons.fast.jit import compilable
from runner.neurons.fast.scoring import count_errors, is_wrong, weighted_sum
from runner.neurons.fast.vectors import (
    add,
    add_row,
    copy,
    distance,
    prefetch,
    settle,
    shrink,
    swap_in,
)
from runner.neurons.layer_training import measure_errors, update_layer
from runner.neurons.losses import side_of
from runner.neurons.recording import add_squared_errors, record_after, record_before
from runner.neurons.state import (
    Activate,
    Ending,
    Epochs,
    Error,
    Integers,
    LayerWork,
    LazyWeights,
    OwnRule,
    Setup,
)


@compilable
def train_step(
    batch: Integers, slowing: float, activate: Activate, error_of: Error, setup: Setup
) -> bool:
    """Learn from a batch of rows, which all meet the same weights. Tell if any had an error."""
    work, readout, options, _ = setup
    x, t, w, errors = work.x, work.t, work.w, work.errors

    has_error = False
    for i, row in enumerate(batch):
        # Predict. A margin moves the threshold towards the row's own side.
        z = weighted_sum(w, x, row, readout, options.margin * side_of(t[row]))
        y, slope = activate(z, readout.k)
        # Measure the error. For the perceptron it is t - y.
        errors[i] = error_of(t[row], z, y, slope, readout.k)
        has_error = has_error or errors[i] != 0

    # Update: w += rate * error * x, averaged over the batch.
    if has_error or options.shrinkage > 0:
        add_to_average(setup)
    if options.shrinkage > 0:
        shrink(w, 1 - options.shrinkage / slowing)
    for i, row in enumerate(batch):
        if errors[i] != 0:
            rate = options.rates[int(t[row] == 1)] / (len(batch) * slowing)
            add_row(w, rate * errors[i], x, row, options.bias_input)
    return has_error


@compilable
def train_layer_step(batch: Integers, slowing: float, layer: LayerWork, setup: Setup) -> bool:
    """As `train_step`, for a layer that learns as a whole."""
    _, _, options, _ = setup
    has_error = False
    for i, row in enumerate(batch):
        has_error = measure_errors(i, row, options.margin, layer, setup) or has_error
    if has_error or options.shrinkage > 0:
        add_to_average(setup)
        update_layer(batch, slowing, layer, setup)
    return has_error


@compilable
def train_epoch(
    epoch: int,
    activate: Activate,
    error_of: Error,
    own_rule: OwnRule,
    layer: LayerWork | None,
    setup: Setup,
) -> Ending:
    """Go through the training rows once."""
    work, readout, options, counts = setup
    order, updates_before = work.order, counts.updates
    slowing = 1 + options.decay * (epoch - 1)
    if options.slows_by_root:
        slowing = math.sqrt(slowing)
    is_recording = options.recording.most > 0
    if epoch <= options.shuffles_until:
        swap_in(order, 0, len(order), options.order_key, counts.draws)
        counts.draws += len(order)

    for first in range(0, len(order), options.batch_size):
        if layer is None and options.picks_mistakes:
            first = find_mistake(activate, error_of, setup)
            if first == len(order):
                return Ending.CONVERGED
        batch = order[first : first + options.batch_size]

        first_entry = counts.recorded
        if is_recording:
            record_before(epoch, batch, setup)
        if options.sums_errors:
            add_squared_errors(batch, activate, layer, setup)
        if own_rule is not None:
            is_update = own_step(batch, epoch, slowing, own_rule, setup)
        else:
            prefetch(work.x, order, first, options.batch_size)
            if layer is None:
                is_update = train_step(batch, slowing, activate, error_of, setup)
            else:
                is_update = train_layer_step(batch, slowing, layer, setup)

        counts.steps += 1
        counts.steps_held += 1
        if is_update:
            counts.updates += 1
            counts.last_row = batch[-1]
            if options.keeps_pocket:
                fill_pocket(setup)
        if is_recording and record_after(first_entry, setup):
            return Ending.STOPPED
        if work.stop[0]:
            return Ending.STOPPED
        if counts.updates >= options.max_updates:
            return Ending.UPDATE_LIMIT

    if counts.updates == updates_before and options.stops_when_clean:
        # L2 moves the weights even in a clean epoch, and a user's rule may just have given up.
        is_settled = own_rule is None and options.shrinkage == 0
        if is_settled or count_errors(work.w, work.x, work.t, readout, 1) == 0:
            return Ending.CONVERGED
    return Ending.RUNNING


def train_epochs(
    first_epoch: int,
    found: Epochs,
    activate: Activate,
    error_of: Error,
    own_rule: OwnRule,
    layer: LayerWork | None,
    setup: Setup,
) -> tuple[int, int]:
    """Fill `found` with epochs. Return how many there were, and how the last one ended."""
    work, _, options, counts = setup
    for i in range(len(found.moved)):
        ending, updates_before = Ending.RUNNING, counts.updates
        before, after = found.candidates[i], found.moving[i]
        copy(before, work.w)
        work.squared_error[0] = 0.0
        if first_epoch + i > 0:  # epoch 0 is the start
            ending = train_epoch(first_epoch + i, activate, error_of, own_rule, layer, setup)
            add_to_average(setup)
            settle(work.w)
        copy(after, work.w)
        found.moved[i] = distance(before, after)
        found.updates[i] = counts.updates - updates_before
        found.last_rows[i], found.squared_errors[i] = counts.last_row, work.squared_error[0]

        is_sum = options.keeps_average and counts.steps > 0
        copy(found.candidates[i], work.spare if is_sum or options.keeps_pocket else after)
        found.copies[i] = counts.steps if is_sum else 1
        if ending != Ending.RUNNING or not math.isfinite(found.moved[i]):
            return i + 1, ending.value
        if first_epoch + i > 0 and found.moved[i] <= options.tolerance:
            return i + 1, Ending.CONVERGED.value
    return len(found.moved), Ending.RUNNING.value


def own_step(batch: Integers, epoch: int, slowing: float, own_rule: OwnRule, setup: Setup) -> bool:
    """Let the user's function learn from a batch of rows. Tell whether it changed a number."""
    assert own_rule is not None
    work, _, options, _ = setup
    assert not isinstance(work.w, LazyWeights)
    changed = own_rule(work.w, batch, options.rates[int(work.t[batch[0]] == 1)] / slowing, epoch)
    is_update = bool((changed != work.w).any())
    if is_update:
        add_to_average(setup)
    work.w[:] = changed
    return is_update


@compilable
def find_mistake(activate: Activate, error_of: Error, setup: Setup) -> int:
    """Shuffle as far as the first row that calls for an update, and return its place."""
    work, readout, options, counts = setup
    for place in range(len(work.order)):
        swap_in(work.order, place, place + 1, options.order_key, counts.draws)
        counts.draws += 1
        row = work.order[place]
        t = work.t[row]
        z = weighted_sum(work.w, work.x, row, readout, options.margin * side_of(t))
        if options.is_step:
            y, slope = activate(z, readout.k)
            if error_of(t, z, y, slope, readout.k) != 0:
                return place
        elif is_wrong(z, t, readout):
            return place
    return len(work.order)


@compilable
def add_to_average(setup: Setup) -> None:
    """Add the weights to their sum, once for each step through which they have held."""
    work, _, options, counts = setup
    if options.keeps_average:
        add(work.spare, float(counts.steps_held), work.w)
        counts.steps_held = 0


@compilable
def fill_pocket(setup: Setup) -> None:
    """Put the weights in the pocket if they make fewer errors than those that are there."""
    work, readout, _, counts = setup
    errors = count_errors(work.w, work.x, work.t, readout, counts.pocket_errors)
    if errors < counts.pocket_errors:
        counts.pocket_errors = errors
        copy(work.spare, work.w)
