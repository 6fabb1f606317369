"""Arrays from Python, and from NumPy, MATLAB and HDF5 files."""

import sys
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from runner import BadInput
from runner.datasets.readers.formats import array_files, from_memory, read_file

X, Y = np.array([[1.5, 0], [-2, 30], [0.1, 4]]), np.array([1, 0, 0])
PICTURES = np.arange(3 * 4 * 5 * 3, dtype=np.uint8).reshape(3, 4, 5, 3)


def sheets(name, part=0):
    return read_file(Path(name), None, None, part)


def assert_holds_x_and_y(sheet):
    assert (sheet.names, sheet.ends_in_target) == (["x1", "x2", "y"], True)
    assert sheet.body(0, ".").to_numpy().tolist() == np.column_stack([X, Y]).tolist()
    assert scipy.sparse.csr_array(sheet.matrix).toarray().tolist() == X.tolist()
    assert sheet.labels.tolist() == Y.tolist()


@pytest.mark.parametrize(
    ("names", "parts"),
    [
        ("X y Xval yval Xtest ytest", [0, 1, 2]),
        ("train_x train_y dev_x dev_y", [0, 1]),
        ("train_images train_labels test_images test_labels", [0, 2]),
        ("X_train Y_train X_valid y_valid", [0, 1]),
        ("x y x_train y_train x_test y_test", [0, 2]),
        ("test_set_x test_set_y", [0]),
        ("images labels", [0]),
        ("data target", [0]),
        ("arr_0 arr_1", [0]),
    ],
)
def test_the_usual_names(names, parts):
    np.savez("a.npz", **dict(zip(names.split(), [X, Y] * 3, strict=False)))
    found = sheets("a.npz")
    assert [sheet.part for sheet in found] == parts
    for sheet in found:
        assert_holds_x_and_y(sheet)


@pytest.mark.parametrize("y", [Y, Y[:, None], Y[None]], ids=["flat", "column", "row"])
@pytest.mark.parametrize("x", [X, X.T, X.astype(">f8")], ids=["rows", "columns", "big-endian"])
def test_either_may_lie_either_way(x, y):
    np.savez("a.npz", x=x, y=y)
    (sheet,) = sheets("a.npz")
    assert_holds_x_and_y(sheet)
    assert bool(sheet.notes) == (x.shape != X.shape)


def test_inputs_or_classes_alone_have_no_target():
    np.save("x.npy", PICTURES)
    np.savez("x.npz", x=PICTURES)
    for (sheet,) in (sheets("x.npy"), sheets("x.npz")):
        assert (sheet.labels, sheet.ends_in_target, sheet.image_shape) == (None, False, (4, 5, 3))
        assert (sheet.matrix.dtype, sheet.matrix.shape, len(sheet.names)) == ("uint8", (3, 60), 60)
    np.save("y.npy", Y)
    np.savez("y.npz", y=Y[None])
    for (sheet,) in (sheets("y.npy"), sheets("y.npz")):
        assert sheet.body(0, ".").to_numpy().tolist() == [[1], [0], [0]]


@pytest.mark.parametrize(
    ("shape", "is_picture"),
    [((4, 4), True), ((4, 6, 1), True), ((3, 5, 5), True), ((3, 3), False), ((5, 5, 2), False)],
)
def test_pictures_keep_their_shape(shape, is_picture):
    sheet = from_memory((np.zeros((3, *shape)), Y), "data")
    assert sheet.image_shape == (shape if is_picture else None)


def test_from_memory():
    assert_holds_x_and_y(from_memory((scipy.sparse.coo_matrix(X), list(Y)), "data"))
    sheet = from_memory((pd.DataFrame(X), pd.Series(Y, name="won")), "data")
    assert (sheet.matrix, sheet.names, sheet.ends_in_target) == (None, ["0", "1", "won"], True)
    with pytest.raises(BadInput, match="transpose x"):
        from_memory((X.T, Y), "data")


def test_a_pickle_is_never_loaded():
    np.save("a.npy", np.array([{"x": 1}]))
    with pytest.raises(BadInput, match="holds Python objects"):
        sheets("a.npy")


def test_matlab():
    sparse = scipy.sparse.csc_matrix(X)
    scipy.io.savemat("a.mat", {"X": X, "y": Y, "Xtest": sparse, "ytest": Y[:, None], "C": 1})
    train, test = sheets("a.mat")
    assert_holds_x_and_y(train)
    assert_holds_x_and_y(test)
    assert (test.part, test.matrix.format, train.notes) == (2, "csr", ("Did not use C in a.mat.",))


def test_matlabs_structs_cells_and_lone_matrices(read):
    words = np.array(["yes", "no", "no"], object)
    scipy.io.savemat("a.mat", {"set": {"x": X, "Y": words}}, do_compression=True)
    scipy.io.savemat("b.mat", {"marks": np.column_stack([X, Y])}, format="4")
    for table in (read(None, "a.mat"), read(None, "b.mat")):
        assert (table.x.tolist(), table.y.tolist()) == (X.tolist(), Y.tolist())


def test_matlab_7_3():
    sparse = scipy.sparse.csc_array(X)
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file.update({"X": X.T, "y": Y[None], "ytest": Y[None]})
        group = file.create_group("Xtest")
        group.update({"data": sparse.data, "ir": sparse.indices, "jc": sparse.indptr})
        group.attrs["MATLAB_sparse"] = 3
    with Path("a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    train, test = sheets("a.mat")
    assert_holds_x_and_y(train)
    assert_holds_x_and_y(test)
    assert not train.notes


def test_hdf5_as_the_cat_files_are():
    with h5py.File("a.h5", "w") as file:
        file.update({"test_set_x": PICTURES, "test_set_y": Y, "list_classes": [b"non-cat", b"cat"]})
    (sheet,) = sheets("a.h5", part=2)
    assert (sheet.part, sheet.image_shape, sheet.labels.tolist()) == (2, (4, 5, 3), [1, 0, 0])
    assert sheet.matrix.tobytes() == PICTURES.tobytes()


def test_hdf5_reads_no_other_file():
    with h5py.File("other.h5", "w") as file:
        file["y"] = Y
    with h5py.File("link.h5", "w") as file:
        file.update({"x": X, "y": h5py.ExternalLink(Path("other.h5").absolute(), "y")})
    assert sheets("link.h5")[0].labels is None
    with h5py.File("stored.h5", "w") as file:
        file.create_dataset("x", (3, 2), "u1", external=[("other.h5", 0, 6)])
    with pytest.raises(BadInput, match="keeps its data in other files"):
        sheets("stored.h5")


def test_without_h5py_the_extra_is_named(monkeypatch):
    h5py.File("a.h5", "w").close()
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(BadInput, match=r"pip install '\.\[hdf5\]'"):
        sheets("a.h5")


def test_the_limit_holds_for_what_is_unpacked(monkeypatch):
    monkeypatch.setattr(array_files, "MOST_UNPACKED_MEGABYTES", 2)
    scipy.io.savemat("a.mat", {"s": {"x": np.zeros((300_000, 1))}}, do_compression=True)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", (10**6, 10**6), "f8", chunks=(10, 10))
    for name in ("a.mat", "a.h5"):
        with pytest.raises(BadInput, match="unpacks to over 2 MB"):
            sheets(name)
