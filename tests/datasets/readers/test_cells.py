"""One cell's meaning, in a file that can be shipped alone."""

import subprocess
import sys

from runner.datasets.readers import cells


def test_it_runs_with_the_standard_library_alone():
    subprocess.run([sys.executable, "-I", "-S", cells.__file__], check=True)


def test_two_categories_share_one_input():
    assert cells.indicated(["f", "m"]) == ["m"]
    assert cells.indicated(["a", "b", "c"]) == ["a", "b", "c"]
