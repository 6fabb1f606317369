"""Read Weka's ARFF files, dense or sparse."""

import io
import re

import pandas as pd

from runner.datasets.readers.formats.sheet import Sheet, named_sheet, refuse_if_huge, unreadable
from runner.errors import BadInput

_QUOTED = r"""(?P<quoted>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
# A % right after a value, and before the next or the end, belongs to it, as in 10%.
_COMMENT = re.compile(_QUOTED + r"|(?<![^\s}])%.*|% *[^\s,}].*")
_GAP = re.compile(_QUOTED + r"| *+, *| +")
_WEIGHT = re.compile(r"[^\s,][ ,]+\{ *[\d.eE+-]+ *\}$")
_NAME = r"""(?i)^(@attribute +(?:'.*?'|".*?"|[^\s{'"]+))"""
_REASONS = {
    "BadAttributeName": "has a name that is used twice",
    "BadAttributeType": "has an unknown type",
    "BadDataFormat": "does not have one value for each attribute",
    "BadNominalValue": "has a value that its attribute does not list",
    "BadNumericalValue": "has text where a number belongs",
}


def is_arff(lines: list[str]) -> bool:
    said = (line.strip() for line in lines if line.strip() and not line.lstrip().startswith("%"))
    return next(said, "").lower().startswith("@relation")


def read_arff(content: bytes, source: str) -> Sheet:
    # scikit-learn's copy of liac-arff. SciPy's reader fails on quotes, accents and sparse rows.
    from sklearn.externals import _arff

    lines = []
    attributes = rows = 0
    for number, line in enumerate(io.StringIO(content.decode(), newline=None), 1):
        line = line.replace("\t", " ")
        if "%" in line:
            line = _COMMENT.sub(lambda found: found["quoted"] or "", line)
        line = line.strip()
        if line.startswith("@"):
            attributes += line.lower().startswith("@attribute")
            line = _plain_declaration(line)
        elif line:
            rows += 1
            line = _plain_row(line, number, source)
        lines.append(line)
    refuse_if_huge(rows, attributes, source)
    try:
        read = _arff.load(lines)
    except _arff.ArffException as error:
        reason = _REASONS.get(type(error).__name__, "is not as the format asks")
        raise unreadable(source, "arff", f"line {error.line} {reason}") from None
    kinds = dict(read["attributes"])
    frame = pd.DataFrame(read["data"], columns=list(kinds))
    nominal = {name: "category" for name, kind in kinds.items() if isinstance(kind, list)}
    return named_sheet(frame.astype(nominal), source)


def _plain_declaration(line: str) -> str:
    """Spell an attribute in the way that the reader knows."""
    # To Weka an integer is any number, where this reader would cut its decimals off.
    line = re.sub(_NAME + r" +(integer|real)( *\[.*\])?$", r"\1 numeric", line)
    line = re.sub(_NAME + r" +date\b.*", r"\1 string", line)
    return re.sub(_NAME + r"\{", r"\1 {", line)


def _plain_row(line: str, number: int, source: str) -> str:
    """Put commas between a row's values, where Weka also takes blanks."""
    if line.endswith("}") and _WEIGHT.search(line):
        raise BadInput(
            f"{source}, line {number:,} ends in a weight for its row, and all rows count the same "
            "here. Remove the weights in braces, or repeat the rows that should count more."
        )
    if line.startswith("{") or " " not in line:
        return line
    return _GAP.sub(lambda found: found["quoted"] or ",", line)
