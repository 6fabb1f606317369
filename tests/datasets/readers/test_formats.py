"""One table in every format, and the files that are not tables."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

from runner import BadInput
from runner.datasets.readers.formats import packing, read_file, sheet
from runner.datasets.readers.header import settle_header
from runner.errors import Doubt

X, Y = [[1.5, 0], [-2, 30], [0.1, 4], [7, 0.25]], [1, 0, 0, 1]
ROWS = [["a", "b", "y"], *([*x, y] for x, y in zip(X, Y, strict=True))]
CSV = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
ARFF = "% A note\n@RELATION r\n@attribute a real\n@attribute b numeric\n@attribute y {0,1}\n@data\n"
LIBSVM = "+1 1:1.5\n-1 1:-2 2:30\n-1 1:0.1 2:4 # a note\n+1 1:7 2:0.25\n"


def save_workbook(**sheets):
    """The fewest parts that make an .xlsx file."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def links(kind, targets):
        office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
        each = (f'<Relationship Id="{i}" Type="{office}/{kind}" Target="{t}"/>' for i, t in targets)
        return f"<Relationships>{''.join(each)}</Relationships>"

    with zipfile.ZipFile("book.xlsx", "w") as book:
        listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
        parts = [(name, f"worksheets/{name}.xml") for name in sheets]
        book.writestr("_rels/.rels", links("officeDocument", [("book", "xl/workbook.xml")]))
        book.writestr("xl/workbook.xml", f"<workbook><sheets>{listed}</sheets></workbook>")
        book.writestr("xl/_rels/workbook.xml.rels", links("worksheet", parts))
        for name, rows in sheets.items():
            data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            sheet = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
            book.writestr(f"xl/worksheets/{name}.xml", sheet)


def arrays(table):
    return table.x.tolist(), table.y.tolist()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.csv", CSV),
        ("a.tsv", CSV.replace(",", "\t")),
        ("a.dat", CSV.replace(",", "   ")),
        ("a.ARFF", ARFF + CSV.partition("\n")[2]),
        ("a.arff", ARFF + "{0 1.5,2 1}\n{0 -2,1 30}\n{0 0.1,1 4}\n{0 7,1 0.25,2 1}\n"),
        ("a.libsvm", LIBSVM),
    ],
    ids=["csv", "tsv", "spaces", "arff", "sparse arff", "libsvm"],
)
def test_text_formats(read, path, text, encoding):
    assert arrays(read(text.replace("\n", "\r\n").encode(encoding), path)) == (X, Y)


def test_the_format_need_not_be_in_the_name(read):
    assert arrays(read(LIBSVM, "a1a")) == (X, Y)
    assert arrays(read(ARFF + CSV.partition("\n")[2], "a.txt", format="arff")) == (X, Y)


def test_libsvm_files_may_end_on_different_features(read):
    Path("test.svm").write_text("-1 10:5\n")
    table = read("+1 1:1\n-1 2:1\n", "train.svm", test_path="test.svm")
    assert table.x.tolist() == [[1] + [0] * 9, [0, 1] + [0] * 8, [0] * 9 + [5]]


def test_arff_with_quotes_accents_and_every_type(read):
    text = """@relation r
@attribute\t'the date'\tinteger [0,5]
@attribute city {Zürich, 'New York'}
@attribute grade {1,2,3}
@attribute note string
@attribute day date "yyyy-MM"
@attribute y {fake,real}
@data
1.5,Zürich,1,x,2020-01,fake
?,'New York',3,"y, z",2020-02,real
"""
    table = read(text, "a.arff", missing="fill")
    assert table.features == ("the date", "city=zürich", "grade=3", "note=y, z", "day=2020-02")
    np.testing.assert_equal(table.x, [[1.5, 1, 0, 0, 0], [np.nan, 0, 1, 1, 1]])


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": ROWS},
        {"Data": ROWS[1:]},
        {"Data": [["Homework 1"], [], *ROWS, []]},
        {"Data": [[str(cell).replace(".", ",") for cell in row] for row in ROWS]},
        {"Empty": [], "Notes": [["See the next sheet"]], "Data": ROWS},
    ],
    ids=["plain", "no header", "title", "numbers as text", "other sheets"],
)
def test_workbooks(read, sheets):
    save_workbook(**sheets)
    assert arrays(read(None, "book.xlsx")) == (X, Y)


def test_of_two_tables_in_a_workbook_one_must_be_named(read):
    save_workbook(Old=ROWS[:3], Final=ROWS)
    assert arrays(read(None, "book.xlsx", sheet="Final")) == (X, Y)
    with pytest.raises(BadInput, match=r"2 sheets \(Old, Final\)"):
        read(None, "book.xlsx")
    with pytest.raises(BadInput, match="Did you mean Final"):
        read(None, "book.xlsx", sheet="Finl")


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ({"X": X, "y": Y}, [0, 0, 0, 0]),
        ({"x": np.float32(X), "y": np.array(Y, bool)[:, None]}, [0, 0, 0, 0]),
        ({"data": ROWS[1:]}, [0, 0, 0, 0]),
        ({"x_train": X[:2], "y_train": Y[:2], "x_test": X[2:], "y_test": Y[2:]}, [0, 0, 2, 2]),
    ],
)
def test_npz(read, content, parts):
    np.savez("a.npz", **content)
    table = read(None, "a.npz")
    assert (*arrays(table), table.part.tolist()) == (X, Y, parts)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"left": X, "right": Y}, "holds left, right. Save the inputs as x"),
        ({"x": X, "y": Y[:3]}, "one class in y for each row"),
        ({"x": np.array(X, object), "y": Y}, "cannot be read as npz"),  # a pickle
    ],
)
def test_npz_refusals(read, content, message):
    np.savez("a.npz", **content)
    with pytest.raises(BadInput, match=message):
        read(None, "a.npz")


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("gone.csv", None, "Cannot read gone.csv"),
        (".", None, "is a folder"),
        ("a.csv", " \n", "is empty"),
        ("a.csv", "a,b,y\n", "no rows of data"),
        ("a.csv", "1\n2\n3\n", "has one column"),
        ("a.csv", "\n<!DOCTYPE html>\n<html>", "a web page"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "binary file|not a text file"),
        ("a.xlsx", CSV, "cannot be read as excel"),
        ("a.arff", ARFF + "1,2,0\n1,2,7\n", "cannot be read as arff.*line 8"),
        ("a.svm", CSV, "cannot be read as libsvm"),
    ],
)
def test_files_that_are_not_tables(read, path, content, message):
    with pytest.raises(BadInput, match=message):
        read(content, path)


def test_a_file_past_the_limit_is_refused_by_its_size_alone(read):
    with Path("huge.csv").open("wb") as file:
        file.truncate(500_000_001)
    with pytest.raises(BadInput, match="past the limit of 500 MB"):
        read(None, "huge.csv")


def test_too_many_cells_are_refused_before_parsing(read, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_CELLS", 2000)
    monkeypatch.delattr("pandas.read_csv")
    with pytest.raises(BadInput, match="about 1,000 rows of 3 columns"):
        read("1,2,0\n3,4,1\n" * 500)


def test_a_sparse_file_is_refused_before_its_columns_are_named(read):
    with pytest.raises(BadInput, match="2,000,000,000 columns, past the limit of 1,000,000"):
        read("+1 1:1\n-1 2000000000:1\n" * 50, "a.svm")


def test_an_archive_is_refused_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(packing, "MOST_UNPACKED_MEGABYTES", 2)
    np.savez_compressed("a.npz", x=np.zeros((300_000, 1)))
    with pytest.raises(BadInput, match="unpacks to over 2 MB"):
        read(None, "a.npz")


def test_a_first_space_far_down_the_file_is_skipped_too(read):
    table = read("n,kind,y\n" + "1,a,0\n2,b,1\n" * 300 + '3, "c, d",1\n')
    assert table.features == ("n", "kind=a", "kind=b", "kind=c, d")


@pytest.mark.parametrize(
    "rows",
    [
        "1.5\t0\t1\n-2\t30\t0\n0.1\t4\t0\n7\t0.25\t1\n",
        "1.5 0 1\n-2, 30 ,0\n0.1,\t4,\t0\n7,0.25,'1'\n",
        "1.5,0,1 % it's odd, this one\n-2,30,0% 50%\n% none\n0.1,4,0\n{0 7, 1 0.25, 2 1} % end\n",
    ],
    ids=["tabs", "blanks", "comments"],
)
def test_arff_as_weka_takes_it(read, rows):
    header = ARFF.replace("real", "real % in cm").replace("y {0,1}", "y{0,\t1}")
    assert arrays(read(header + rows, "no_ending")) == (X, Y)


def test_a_percent_sign_in_an_arff_value_is_no_comment():
    Path("a.arff").write_text("@relation r\n@attribute a {5%,'6 % 7'}\n@data\n5%\n'6 % 7' % 8\n")
    (found,) = read_file(Path("a.arff"), None, None)
    assert found.body(0, ".")[0].tolist() == ["5%", "6 % 7"]
    assert not found.ends_in_target


@pytest.mark.parametrize("row", ["1,2,0,{5}", "{0 1, 2 1}, {0.5}", "1\t2\t0\t{2} % heavy"])
def test_arff_weights_are_refused(read, row):
    with pytest.raises(BadInput, match="line 8 ends in a weight"):
        read(f"{ARFF}1,2,1\n{row}\n", "a.arff")


@pytest.mark.parametrize(
    "text",
    [
        "# made by dump_svmlight_file\n#\n-1\n1 1:1E-3 3:2\n",
        "-1 qid:1\n+1 qid:1 1:0.001 3:2 # a note\r",
    ],
)
def test_libsvm_is_known_by_its_content(text):
    Path("train").write_text(text)
    (found,) = read_file(Path("train"), None, None)
    assert found.matrix.toarray().tolist() == [[0, 0, 0], [0.001, 0, 2]]
    assert (found.labels.tolist(), found.names) == ([-1, 1], ["x1", "x2", "x3", "y"])
    assert found.ends_in_target


def test_a_wide_sparse_file_is_refused_only_when_it_is_made_dense():
    Path("a.svm").write_text("+1 1:1\n-1 50000:2\n" * 10_000)
    (found,) = read_file(Path("a.svm"), None, None)
    assert (found.matrix.shape, found.matrix.format) == ((20_000, 50_000), "csr")
    with pytest.raises(BadInput, match="past the limit of 100,000,000 cells"):
        found.body(0, ".")


def test_a_guessed_character_set_is_named_and_can_be_set(read):
    content = CSV.replace("a,b", "рост,вес").encode("cp1251")
    assert any("as cp1251, which gives 'рост'" in note for note in read(content).notes)
    told = read(content.decode("cp1251").encode("koi8_r"), charset="KOI8-R")
    assert told.features == ("рост", "вес")
    assert not any("charset" in note for note in told.notes)
    with pytest.raises(Doubt, match="line 1 is not text in utf-8") as raised:
        read_file(Path("table.csv"), None, None, charset="utf-8")
    assert list(raised.value.answers[0]) == ["charset"]


@pytest.mark.parametrize("charset", ["cp9999", "base64", ""])
def test_an_unknown_character_set_is_refused(charset):
    Path("a.csv").write_text(CSV)
    with pytest.raises(BadInput, match="there is no character set"):
        read_file(Path("a.csv"), None, None, charset=charset)


def test_a_workbook_has_no_character_set(read):
    save_workbook(Data=ROWS)
    with pytest.raises(BadInput, match="charset is for text files"):
        read(None, "book.xlsx", charset="cp1251")


def test_a_workbook_keeps_its_ids_as_typed():
    save_workbook(Data=[["id", "a"], ["007", 1], [], [8, 2.5]])
    frame = settle_header(read_file(Path("book.xlsx"), None, None)[0], True, None)
    assert frame.as_typed(0) == ["007", "8"]
