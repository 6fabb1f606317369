"""Which figures suit a run or a sweep. The main one, which is slowest to draw, comes first."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from runner.analysis.curves import CurveReader
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.result import Result
from runner.analysis.side_by_side import Side
from runner.analysis.study import Study
from runner.analysis.summary import Summary
from runner.reports.figures import (
    comparison,
    images,
    layer_scores,
    layer_weights,
    learning,
    outcomes,
    overlays,
    sweeps,
    weights,
)
from runner.reports.figures.blocks import stacked
from runner.reports.figures.canvas import Drawing
from runner.reports.figures.side_by_side import side_by_side

Choice = tuple[str, str, Callable[[Result], Figure]]  # a name, a caption, and what draws it


def for_run(study: Study, heading: str) -> list[Drawing]:
    result, table = study.result, study.result.data.table
    drawings = []
    if study.comparison is not None:
        draw = partial(comparison.activation_comparison, study, heading)
        drawings.append(Drawing("activation_comparison", "Activation comparison", draw))
    chosen: list[Choice] = [("learning_curves", "Learning curves", learning.learning_curves)]
    if result.trials:
        chosen.append(("trials", "The spread of the trials", learning.trial_histograms))
    if study.comparison is not None:
        chosen += _of_weights(result)
    drawings += [Drawing(name, caption, partial(draw, result)) for name, caption, draw in chosen]
    if table.image_shape and study.corrections:
        draw = partial(images.one_correction, study)
        drawings.append(Drawing("correction", "One correction", draw))
    return drawings


def _of_weights(result: Result) -> list[Choice]:
    """The figures of the weights that were kept. A layer has its own way to draw most of them."""
    table, is_layer = result.data.table, result.model.has_several_classes
    meanings, scores = (layer_weights, layer_scores) if is_layer else (weights, learning)
    chosen: list[Choice] = []
    views = {1: meanings.one_input, 2: weights.boundary, 3: weights.three_inputs}
    if view := views.get(len(table.features)):
        chosen.append(("boundary", "Where the decision changes", view))
    if table.image_shape:
        picture = images.weight_images if is_layer else images.weight_image
        chosen.append(("weights", "The weights as a picture", picture))
        chosen.append(("mistakes", "The worst mistakes", images.worst_mistakes))
    elif table.word_count:
        chosen.append(("weights", "The strongest words", meanings.strongest_words))
        if is_layer and len(result.data.features) > table.word_count:
            chosen.append(("other_weights", "The inputs besides words", meanings.named_weights))
    elif is_layer or len(result.data.features) > 2:
        chosen.append(("weights", "The weights by name", meanings.named_weights))
    chosen.append(("confusion_matrix", "Confusion matrix", scores.confusion_matrix))
    chosen.append(("roc", "ROC curve", scores.roc))
    return chosen


def for_sweep(
    summary: Summary, comparisons: list[PairedComparison], sides: list[Side], read: CurveReader
) -> list[Drawing]:
    """The curves are read at once, since a drawing may be drawn in a process with no store."""
    drawings, blocks = [], overlays.curve_blocks(summary, read)
    has_heat_map = sweeps.is_class_pairs(summary) and bool(summary.hardest_first)
    if has_heat_map:
        draw = partial(sweeps.class_pairs, summary)
        drawings.append(Drawing("heat_map", "Every pair of classes", draw))
    if summary.varying and (summary.setting_keys or not has_heat_map):
        blocks.append(outcomes.outcome_block(summary))
    if blocks:
        drawings.append(Drawing("sweep", "The settings compared", partial(stacked, blocks)))
    if sides:
        draw = partial(side_by_side, summary, sides)
        drawings.append(Drawing("activation_comparison", "The neurons side by side", draw))
    if paired := [one for one in comparisons if one.has_interval]:
        draw = partial(sweeps.head_to_head, paired)
        drawings.append(Drawing("head_to_head", "Paired by seed and trial", draw))
    return drawings
