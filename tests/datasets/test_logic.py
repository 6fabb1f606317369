import itertools

import pytest

from runner import BadInput

GATES = {
    "and": all,
    "or": any,
    "nand": lambda row: 0 in row,
    "nor": lambda row: 1 not in row,
    "xor": lambda row: row.count(1) in (1, 3, 5),
    "xnor": lambda row: row.count(1) in (0, 2, 4),
}


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("n", [1, 2, 5])
def test_gates(prepared, gate, n):
    examples = prepared(gate, f"n_inputs={n}").examples
    rows = list(map(list, itertools.product((0, 1), repeat=n)))
    assert examples.x.tolist() == rows
    assert examples.y.tolist() == [GATES[gate](row) for row in rows]
    assert list(examples.parts) == ["train"]


def test_bipolar_changes_the_inputs_and_not_the_classes(prepared):
    examples = prepared("and", "encoding=bipolar").examples
    assert examples.x.tolist() == [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    assert examples.y.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("function", "n", "outputs"),
    [
        ("0", 2, [0, 0, 0, 0]),
        ("1", 2, [1, 0, 0, 0]),
        ("8", 2, [0, 0, 0, 1]),
        ("0b0010", 2, [0, 1, 0, 0]),
        ("232", 3, [0, 0, 0, 1, 0, 1, 1, 1]),  # majority
        (str(2**127), 7, [0] * 127 + [1]),
    ],
)
def test_bit_i_is_the_output_of_row_i(prepared, function, n, outputs):
    data = prepared("boolean", f"function={function}", f"n_inputs={n}")
    assert data.examples.y.tolist() == outputs


@pytest.mark.parametrize(
    ("settings", "x"),
    [
        (["x=[[0.1,-2],[3,0]]", "y=[1,0]"], [[0.1, -2], [3, 0]]),
        (["x=[0.5,2]", "y=[1,-1]"], [[0.5], [2]]),
        (["x=[[0,1],[1,1]]", "y=[1,0]", "encoding=bipolar"], [[-1, 1], [1, 1]]),
    ],
)
def test_points_stay_as_typed(prepared, settings, x):
    examples = prepared("points", *settings).examples
    assert (examples.x.tolist(), examples.y.tolist()) == (x, [1, 0])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("and n_inputs=21", "from 1 to 20, but 21"),
        ("boolean", "dataset.function is needed"),
        ("boolean function=16", "from 0 to 15 with 2 inputs"),
        ("boolean function=-1", "such as 6 or 0b0110"),
        ("boolean function=0110", "such as 6 or 0b0110"),
        ("points x=[1,2] y=[1]", "2 rows but dataset.y has classes for 1"),
        ("points x=[[1,2],[3]] y=[0,1]", "Row 2 of dataset.x has 1 input but"),
        ("points x=[1,2,3] y=[-1,0,1]", "both -1 and 0"),
        ("points x=[0,2] y=[0,1] encoding=bipolar", "needs inputs of 0 and 1"),
    ],
)
def test_refusals(prepared, words, message):
    with pytest.raises(BadInput, match=message):
        prepared(*words.split())
