"""Which figures suit a run or a sweep. The main one, which is slowest to draw, comes first."""

from functools import partial

from runner.analysis.curves import CurveReader
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.side_by_side import Side
from runner.analysis.study import Study
from runner.analysis.summary import Summary
from runner.reports.figures import comparison, images, learning, outcomes, overlays, sweeps, weights
from runner.reports.figures.blocks import stacked
from runner.reports.figures.canvas import Drawing
from runner.reports.figures.side_by_side import side_by_side


def for_run(study: Study, heading: str) -> list[Drawing]:
    result, table = study.result, study.result.data.table
    drawings = []
    if study.comparison is not None:
        draw = partial(comparison.activation_comparison, study, heading)
        drawings.append(Drawing("activation_comparison", "Activation comparison", draw))
    chosen = [("learning_curves", "Learning curves", learning.learning_curves)]
    if result.trials:
        chosen.append(("trials", "The spread of the trials", learning.trial_histograms))
    if study.comparison is not None:
        views = {1: weights.one_input, 2: weights.boundary, 3: weights.three_inputs}
        if view := views.get(len(table.features)):
            chosen.append(("boundary", "Where the decision changes", view))
        if table.image_shape:
            chosen.append(("weights", "The weights as a picture", images.weight_image))
            chosen.append(("mistakes", "The worst mistakes", images.worst_mistakes))
        elif table.word_count:
            chosen.append(("weights", "The strongest words", weights.strongest_words))
        elif len(result.fit.weights) > 2:
            chosen.append(("weights", "The weights by name", weights.named_weights))
        chosen.append(("confusion_matrix", "Confusion matrix", learning.confusion_matrix))
        chosen.append(("roc", "ROC curve", learning.roc))
    drawings += [Drawing(name, caption, partial(draw, result)) for name, caption, draw in chosen]
    if table.image_shape and study.corrections:
        draw = partial(images.one_correction, study)
        drawings.append(Drawing("correction", "One correction", draw))
    return drawings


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
