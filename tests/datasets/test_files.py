from pathlib import Path

import pytest

from runner.files import read_text, shortest_path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text", ["a,b\n", " °c\n1,2.5,0\n", "é0,é1,é2,é3,y\n0,0,0,0,1\n", "Größe;€;µ;°C\r\n"]
)
def test_bytes_become_the_text_that_was_saved(text, encoding):
    Path("a.txt").write_bytes(text.encode(encoding))
    assert read_text(Path("a.txt"), 1) == text


def test_only_paths_inside_the_working_folder_become_relative():
    assert shortest_path(Path.cwd() / "a" / ".." / "b.csv") == "b.csv"
    assert shortest_path(Path("../b.csv")) == (Path.cwd().parent / "b.csv").as_posix()
