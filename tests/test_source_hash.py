"""The hash that reuse and the compile cache follow."""

import pytest

from runner.files import source_hash


def test_a_pattern_that_matches_nothing_is_an_error():
    with pytest.raises(FileNotFoundError, match="renamed"):
        source_hash("streams.py", "renamed/*.py")


def test_each_pattern_counts():
    assert source_hash("streams.py") != source_hash("streams.py", "examples.py")
