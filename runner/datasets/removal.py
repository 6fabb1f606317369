"""Remove a share of the training rows of some classes, or of some clouds."""

import numpy as np

from runner.datasets.base import TRAIN, UNUSED, VALIDATION, DatasetSpec, Table
from runner.errors import BadInput, nearest
from runner.examples import Indices, Labels
from runner.names import counted, joined, listed


def remove_rows(spec: DatasetSpec, table: Table, part: Labels, shuffled: Indices) -> str:
    """Change the part of the first few of each group's shuffled rows, and say what was removed."""
    if spec.removed_to == "validation" and (part == VALIDATION).any():
        raise BadInput("The data has validation rows already. Remove them, or dataset.removed_to.")
    names = spec.remove_from or table.classes
    if isinstance(names, str):
        names = (names,)
    shares = spec.remove_fraction
    if not isinstance(shares, tuple):
        shares = (shares or 0.0,) * len(names)
    if len(shares) != len(names):
        raise BadInput(
            f"dataset.remove_fraction lists {counted(len(shares), 'share')}. Give one number, or "
            f"one for each of: {listed(names)}."
        )

    groups = [_group(table, name) for name in names]
    if np.sum([is_member for _, is_member in groups], axis=0).max() > 1:
        raise BadInput("dataset.remove_from names some rows twice. Name each class or cloud once.")
    counts = []
    for (title, is_member), share in zip(groups, shares, strict=True):
        rows = shuffled[is_member[shuffled] & (part[shuffled] == TRAIN)]
        removed = rows[: min(round(share * len(rows)), len(rows) - 1)]
        part[removed] = VALIDATION if spec.removed_to == "validation" else UNUSED
        if share:
            counts.append(f"{len(removed):,} of the {len(rows):,} in {title}")
    fate = "They are the validation rows" if spec.removed_to else "They are not used"
    return f"Removed training rows at random: {joined(counts)}. {fate}."


def _group(table: Table, name: str) -> tuple[str, np.ndarray]:
    """What to call a class or a cloud, and which rows are in it."""
    by_lower_case = {label.lower(): place for place, label in enumerate(table.classes)}
    if name.lower() in by_lower_case:
        place = table.classes.index(name) if name in table.classes else by_lower_case[name.lower()]
        return f"class {table.classes[place]}", table.y == place
    clouds = []
    if table.cloud is not None:
        clouds = [f"cloud{place + 1}" for place in range(table.cloud.max() + 1)]
        if name.lower() in clouds:
            return name.lower(), table.cloud == clouds.index(name.lower())
    advice = nearest(name, [*table.classes, *clouds])
    raise BadInput(f"dataset.remove_from: the data has no class {name!r}. {advice}")
