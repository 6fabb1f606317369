"""Choose the words that become inputs. Only the training rows have a say."""

from dataclasses import replace

import numpy as np

from runner.datasets.base import Table
from runner.datasets.readers.layout import feature_names
from runner.errors import BadInput
from runner.examples import Indices


def with_vocabulary(table: Table, training_rows: Indices, most: int) -> Table:
    """Keep the words that most training rows have; of equals, the first in the alphabet."""
    assert table.layout is not None
    *others, text = table.layout["inputs"]
    x = table.x
    first = x.shape[1] - table.word_count
    rows_with = np.bincount(x[training_rows].indices, minlength=x.shape[1])[first:]
    commonest = np.argsort(-rows_with, kind="stable")[:most]
    kept = np.sort(commonest[rows_with[commonest] > 0])
    if not len(kept):
        raise BadInput("The training rows of dataset.text hold no words. Name another column.")

    layout, text = table.layout.copy(), text.copy()
    text["words"] = [text["words"][place] for place in kept]
    layout["inputs"] = [*others, text]
    return replace(
        table,
        x=x[:, np.concatenate([np.arange(first), first + kept])].sorted_indices(),
        features=feature_names(layout),
        layout=layout,
        word_count=len(kept),
        whole=table,
    )
