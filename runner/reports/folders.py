"""A folder's name for each run, which Windows, macOS and Linux all accept and keep apart."""

import re
import unicodedata
from collections.abc import Iterable

_FORBIDDEN = re.compile(r'[<>:"/\\|?*,\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])(\.|$)", re.IGNORECASE)
_MOST_BYTES = 80  # a whole path on Windows may have only 260 letters


def folder_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Names that would be alike, or like one that is `taken`, end in _2, _3 and so on."""
    used = {name.casefold() for name in taken}
    last_number: dict[str, int] = {}
    folders = []
    for name in names:
        folder = stem = _safe(name)
        while folder.casefold() in used:
            last_number[stem] = last_number.get(stem, 1) + 1
            folder = f"{stem}_{last_number[stem]}"
        used.add(folder.casefold())
        folders.append(folder)
    return folders


def _safe(name: str) -> str:
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", name)).strip("._-~") or "run"
    encoded, half = name.encode(), _MOST_BYTES // 2 - 1
    if len(encoded) > _MOST_BYTES:  # the end stays, since the seed stands there
        name = (encoded[:half] + b"__" + encoded[-half:]).decode(errors="ignore")
    return f"run_{name}" if _DEVICE.match(name) else name
