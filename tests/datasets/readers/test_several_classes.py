"""What the readers make of the well-known tables of several classes."""

import pytest
from sklearn.datasets import load_diabetes, load_digits, load_iris, load_wine

from runner.errors import Advised, BadInput


def as_csv(frame):
    return frame.to_csv(index=False, header=False)


def target_first(frame):
    return frame[["target", *frame.columns[:-1]]]


@pytest.mark.parametrize(("load", "count"), [(load_iris, 3), (load_wine, 3), (load_digits, 10)])
def test_a_last_column_of_classes_is_taken_and_a_first_is_asked_about(read, load, count):
    frame = load(as_frame=True).frame
    table = read(as_csv(frame))
    assert table.classes == tuple(map(str, range(count)))
    assert len(table.notes) == 1  # which column is the target
    with pytest.raises(Advised) as asked:
        read(as_csv(target_first(frame)))
    assert asked.value.advice[-1][1] == {"dataset.target": "dataset.target=column_0"}


def test_a_column_of_species_among_measurements_is_offered(read):
    iris = load_iris(as_frame=True)
    iris.data.insert(2, "species", iris.target_names[iris.target])
    with pytest.raises(Advised, match=r"dataset\.target=column_2"):
        read(as_csv(iris.data))


@pytest.mark.parametrize(
    "frame", [load_iris(as_frame=True).data, load_diabetes(as_frame=True).frame]
)
def test_a_real_valued_target_is_said_to_be_outside_the_product(read, frame):
    with pytest.raises(BadInput, match="no real-valued targets"):
        read(as_csv(frame))
