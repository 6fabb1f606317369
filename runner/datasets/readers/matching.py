"""Match the columns of a further file to those of the training file."""

from dataclasses import replace

from runner.datasets.readers import cells
from runner.datasets.readers.formats.sheet import Sheet
from runner.datasets.readers.frame import INDEX_NAME, Frame, name_key
from runner.datasets.readers.layout import Layout
from runner.datasets.readers.target import is_target_name
from runner.errors import BadInput
from runner.names import counted


def matched(frame: Frame, layout: Layout, also_needed: int | None = None) -> Frame:
    """The frame with its columns where training had them. Only the inputs must be there."""
    names, target = layout["columns"], layout["target"]
    needed = [chosen["column"] for chosen in layout["inputs"]]
    if also_needed is not None:
        needed = sorted([*needed, also_needed])
    if frame.names[0] == INDEX_NAME and names[0] != INDEX_NAME:
        rest = frame.cells.iloc[:, 1:].set_axis(range(len(frame.names) - 1), axis=1)
        frame = replace(frame, cells=rest, names=frame.names[1:])

    if layout["named"] and frame.has_header:
        frame = _with_target_renamed(frame, layout)
        keys = [name_key(name) for name in frame.names]
        if keys == [name_key(name) for name in names]:
            return frame
        wanted = sorted({*needed, target} if name_key(names[target]) in keys else needed)
        found = [frame.find(names[j], "A column is missing") for j in wanted]
    else:
        found = list(range(len(frame.names)))
        if len(found) == len(names):
            wanted = found
        elif len(found) == len(needed):
            wanted = needed
        elif len(found) == len(names) - 1:
            wanted = [j for j in range(len(names)) if j != target]
        else:
            raise BadInput(
                f"{frame.source} has {counted(len(frame.names), 'column')}, and the training data "
                f"has {len(names)}. Give both the same columns, or name them in a header."
            )
    return replace(frame, cells=frame.cells[found].set_axis(wanted, axis=1), names=names)


def _with_target_renamed(frame: Frame, layout: Layout) -> Frame:
    """The target may go by another of the usual names."""
    known = {name_key(name) for name in layout["columns"]}
    target = layout["columns"][layout["target"]]
    aliases = [name for name in frame.names if is_target_name(name) and name_key(name) not in known]
    if len(aliases) != 1 or name_key(target) in map(name_key, frame.names):
        return frame
    return replace(frame, names=[target if name in aliases else name for name in frame.names])


def header_in(sheet: Sheet, layout: Layout) -> bool | None:
    """Whether a further file starts with names, as far as the training file can tell."""
    wanted = {name_key(layout["columns"][chosen["column"]]) for chosen in layout["inputs"]}
    rows = [{name_key(cell) for cell in row} - {""} for row in sheet.head[:1]]
    if not rows or any(not c["categories"] and "words" not in c for c in layout["inputs"]):
        return None  # numbers tell by themselves
    if layout["named"] and wanted & rows[0]:
        return True
    known = {key for chosen in layout["inputs"] for key in chosen["categories"] or ()}
    has_text = any("words" in chosen for chosen in layout["inputs"])
    first = [cells.tidy(cell) for cell in sheet.head[0]]
    is_data = any(cells.label_key(cell) in known or (has_text and " " in cell) for cell in first)
    return False if is_data else None
