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


@pytest.mark.parametrize(
    ("charset", "names"),
    [
        ("cp1250", "wysokość,długość,zdał"),
        ("cp1250", "výška,příjem,úspěch"),
        ("cp1251", "рост,вес,класс"),
        ("cp1253", "ύψος,βάρος,κατηγορία"),
        ("gbk", "身高,体重,类别"),
        ("big5", "身高,體重,類別"),
        ("shift_jis", "身長,体重,クラス"),
        ("cp949", "키,몸무게,합격"),
        ("cp1252", "área (m²),año,precio (€)"),
        ("cp1252", "âge,durée,réussi"),
        ("cp1252", "høyde,vægt,år"),
    ],
)
def test_a_short_header_shows_its_character_set(charset, names):
    text = f"{names}\n1.5,2,0\n3,4.5,1\n"
    Path("a.csv").write_bytes(text.encode(charset))
    assert read_text(Path("a.csv"), 1) == text


def test_the_first_accent_may_come_late():
    text = "1,2,a\n" * 100_000 + "3,4,отлично\n"
    Path("a.csv").write_bytes(text.encode("cp1251"))
    assert read_text(Path("a.csv"), 1) == text
