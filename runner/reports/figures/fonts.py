"""Letters of any script: an installed font that has them, or else their Unicode numbers."""

import contextlib
import functools

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from runner.reports.figures.style import FONT, GREY

_NOTE = "U+ and a number stand for a letter that no installed font has.\nThe Noto fonts have most."
_NOTE_HEIGHT = 0.35


@functools.cache
def _font(family: str) -> FT2Font:
    wanted = font_manager.FontProperties(family=[family])
    return font_manager.get_font(font_manager.findfont(wanted))


@functools.cache
def _other_families() -> list[str]:
    """The installed families, with those that look most like the usual font first."""
    manager = font_manager.fontManager
    # Matplotlib lists the fonts once, and so misses any that were installed since.
    for path in sorted(set(font_manager.findSystemFonts()) - {f.fname for f in manager.ttflist}):
        with contextlib.suppress(OSError, RuntimeError):  # it cannot draw every kind of font
            manager.addfont(path)
    names = {font.name for font in manager.ttflist}
    # These have a box, or some other sign, in the place of a letter.
    false = ("Last Resort", "LastResort", ".LastResort", "cm", "STIXNonUnicode", "STIXSize")
    usable = [name for name in names if not name.startswith(false)]
    return sorted(usable, key=lambda name: ("Sans" not in name, len(name), name))


@functools.cache
def family_for(letter: str) -> str | None:
    """The first installed font that has this letter."""
    if letter == "\n" or _font(FONT).get_char_index(ord(letter)):
        return FONT
    for family in _other_families():
        if _font(family).get_char_index(ord(letter)):
            return family
    return None


def spelled(text: str) -> str:
    """Put its Unicode number in the place of each letter that no font has."""
    return "".join(letter if family_for(letter) else f"[U+{ord(letter):04X}]" for letter in text)


def make_readable(figure: Figure) -> None:
    """Give each text the fonts that it needs, and say so if some letter has none."""
    lacks_a_font = False
    for text in figure.findobj(Text):
        families = dict.fromkeys((FONT, *map(family_for, text.get_text())))
        if len(families) == 1:
            continue
        lacks_a_font = lacks_a_font or None in families
        text.set_fontfamily([family for family in families if family])
        text.set_text(spelled(text.get_text()))
    if not lacks_a_font:
        return
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):  # an axis writes its labels anew when it is drawn
            labels = [label.get_text() for label in axis.get_ticklabels()]
            if labels != list(map(spelled, labels)):
                axis.set_ticks(axis.get_ticklocs(), list(map(spelled, labels)))
    _add_note(figure)


def _add_note(figure: Figure) -> None:
    """Make the figure taller, and write the note in the new room at its foot."""
    width, height = figure.get_size_inches()
    figure.set_size_inches(width, height + _NOTE_HEIGHT)
    room = _NOTE_HEIGHT / (height + _NOTE_HEIGHT)
    for axes in figure.axes:
        left, bottom, across, up = axes.get_position(original=True).bounds
        axes.set_position((left, room + bottom * (1 - room), across, up * (1 - room)))
    for text in figure.texts:
        text.set_y(room + text.get_position()[1] * (1 - room))
    figure.text(0.1 / width, 0.15 * room, _NOTE, size=8, color=GREY)
