"""One look for every figure."""

from typing import Any

# Okabe and Ito's colours. Markers or dashes always repeat what a colour says.
BLUE, ORANGE, GREEN = "#0072B2", "#E69F00", "#009E73"
RED, PURPLE, SKY = "#D55E00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, "#000000", "#999999")
MARKERS = "o^sDvPX*"
DASHES = ("-", "--", "-.", ":")
GREY = "#666666"
_COLOURS = ("black", RED, GREEN, PURPLE, SKY, ORANGE, BLUE, GREY)
_DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)), ":", (0, (1, 1)), (0, (6, 2)), "-")
ACTIVATION_LINES = tuple(zip(_COLOURS, _DASHES, strict=True))

# Thirteen colours and eight markers give each of 100 classes a pair of its own.
_CLASS_COLOURS = (
    *(*COLOURS[:6], "#000000", "#882255", "#999933"),
    *("#332288", "#8C510A", "#AA44FF", "#44AA99"),
)

FONT = "DejaVu Sans"  # it comes with Matplotlib

STYLE: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # a fixed place spares measuring every tick label
    "axes.titlepad": 8,  # clear of a mark at an accuracy of 1
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-7, 9),
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # a $ in a column's name is text
    "text.usetex": False,
    "image.interpolation": "nearest",
    "pdf.fonttype": 42,
}


def class_colour(place: int) -> str:
    return _CLASS_COLOURS[place % len(_CLASS_COLOURS)]


def class_marker(place: int) -> str:
    return MARKERS[place % len(MARKERS)]


def class_shade(place: int) -> str:
    """The class's colour mixed with white, for the region where that class wins."""
    channels = bytes.fromhex(class_colour(place).removeprefix("#"))
    return "#" + bytes(round(255 - 0.18 * (255 - value)) for value in channels).hex()
