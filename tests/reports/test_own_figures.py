"""The figures for a user's own images, words and sparse rows."""

import numpy as np
import pytest
from made_tables import reading, result_on, scattered, spec_for, table_of
from scipy import sparse

from runner.analysis.study import study
from runner.reports.figures import gallery, images, weights
from runner.runs.compute import compute


def pictures(shape, low=0, high=16):
    x = np.random.RandomState(0).randint(2, size=(40, np.prod(shape))) * (high - low) + low
    return table_of(x.astype(np.uint8 if low == 0 else np.float64), [0, 1] * 20, image_shape=shape)


@pytest.mark.parametrize("low", [0, -3])
@pytest.mark.parametrize(
    ("shape", "channels"), [((5, 6), 1), ((5, 6, 1), 1), ((5, 6, 4), 4), ((3, 5, 6), 3)]
)
def test_images_are_drawn_upright_and_over_their_own_range(shape, channels, low):
    result = result_on(pictures(shape, low), "dataset.scale=standard training.epochs=1")
    panels = [axes for axes in images.weight_image(result).axes if axes.images]
    last = (
        result.fit.weights[-30:] if shape[0] == 3 else result.fit.weights[channels - 1 :: channels]
    )
    assert len(panels) == channels
    assert panels[-1].images[0].get_array().tolist() == last.reshape(5, 6).tolist()
    shown = images.worst_mistakes(result).axes[0].images[0].get_array()
    assert shown.shape == ((5, 6) if channels == 1 else (5, 6, channels))
    assert (shown.min(), shown.max()) == (0, 1)


def test_products_of_pixels_are_left_out_of_the_picture():
    result = result_on(pictures((2, 2)), "dataset.degree=2 training.epochs=1")
    drawn = images.weight_image(result).axes[0].images[0].get_array()
    assert drawn.ravel().tolist() == result.fit.weights[:4].tolist()


def test_the_strongest_words_of_each_class():
    features = ("length", "word=free", "word=lunch", "word=win", "word=the")
    x = sparse.csr_array(np.eye(5)[[0, 1, 2, 3, 4] * 2])
    table = table_of(x, [0, 1] * 5, features=features, word_count=4, classes=("ham", "spam"))
    result = result_on(table, "neuron.weights=[9,2,-1,3,0] training.epochs=0")
    shown = {
        axes.get_title("left") or axes.get_title(): [t.get_text() for t in axes.get_yticklabels()]
        for axes in weights.strongest_words(result).axes
    }
    assert shown == {
        "For class ham": ["lunch"],
        "For class spam": ["win", "free"],
        "Other inputs": ["length"],
    }


def test_every_figure_of_two_sparse_inputs_is_drawn():
    with reading(scattered(30, 2, 1)):
        drawings = gallery.for_run(study(compute(spec_for("dataset.scale=10"))), "")
    assert "boundary" in [drawing.name for drawing in drawings]
    assert all(drawing.draw().axes for drawing in drawings)
