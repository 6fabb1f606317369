"""The content of result.json, and which of its formats this version opens."""

from typing import Any

from runner.errors import BadInput

Document = dict[str, Any]
RESULT_FORMAT = 1


def check_format(document: Document) -> Document:
    if document["format"] != RESULT_FORMAT:
        raise BadInput("This result is from a newer neuron-runner. Upgrade to open it.")
    return document
