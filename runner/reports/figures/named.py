"""Figures by name, for Python and notebooks."""

import functools
import io
from collections.abc import Callable, Iterator, Mapping, Sequence

from matplotlib.figure import Figure

from runner.analysis.study import Study
from runner.errors import nearest
from runner.reports.figures import gallery
from runner.reports.figures.canvas import Drawing, figure_of


class Figures(Mapping[str, Figure]):
    """Draws each figure when it is first asked for, after calling `check`."""

    def __init__(
        self, drawings: Sequence[Drawing], check: Callable[[], object] | None = None
    ) -> None:
        self._drawings = {drawing.name: drawing for drawing in drawings}
        self._check = check
        self._drawn: dict[str, Figure] = {}

    def __getitem__(self, name: str) -> Figure:
        if name not in self._drawings:
            raise KeyError(f"There is no figure {name}. {nearest(name, self)}")
        if name not in self._drawn:
            if self._check:
                self._check()
            figure = self._drawn[name] = figure_of(self._drawings[name])
            # Jupyter learns how to show a figure only once pyplot has made one.
            vars(figure)["_repr_png_"] = functools.partial(png_of, figure)
        return self._drawn[name]

    def __contains__(self, name: object) -> bool:
        return name in self._drawings

    def __iter__(self) -> Iterator[str]:
        return iter(self._drawings)

    def __len__(self) -> int:
        return len(self._drawings)

    def __repr__(self) -> str:
        return f"Figures({', '.join(self)})"

    def main(self) -> tuple[str, bytes] | None:
        """The caption and the PNG of the first figure, if there is one."""
        for name, drawing in self._drawings.items():
            return drawing.caption, png_of(self[name])
        return None


def png_of(figure: Figure) -> bytes:
    out = io.BytesIO()
    figure.savefig(out, format="png", dpi=110)
    return out.getvalue()


def figures_of_run(study: Study, heading: str, check: Callable[[], object] | None) -> Figures:
    """A run's figures, with the one that tells most about its data first."""
    table = study.result.data.table
    telling = ["boundary", "learning_curves"]
    if study.result.model.has_several_classes:
        telling.insert(1, "confusion_matrix")
    if table.image_shape or table.word_count:
        telling.insert(0, "weights")
    drawings = {drawing.name: drawing for drawing in gallery.for_run(study, heading)}
    first = [drawings.pop(name) for name in telling if name in drawings]
    return Figures([*first, *drawings.values()], check)
