"""A diagnosis as text. This imports nothing, as the processes that store it need it too."""

from collections.abc import Sequence

_MOST_SENTENCES = 3


class Diagnosis(str):
    """The whole diagnosis, which also knows the few sentences that a terminal shows of it."""

    brief: str


def diagnosis_from(sentences: Sequence[str], details: Sequence[str]) -> Diagnosis:
    """`details` are left out of the brief form, and so is the middle of a long story."""
    first, *others = filter(None, sentences)
    diagnosis = Diagnosis(" ".join([first, *others, *filter(None, details)]))
    diagnosis.brief = " ".join([first, *others[1 - _MOST_SENTENCES :]])
    return diagnosis
