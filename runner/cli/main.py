"""Dispatch to a command, and turn each way of ending into a message and an exit status."""

import gc
import logging
import os
import pkgutil
import shlex
import signal
import sys
from collections.abc import Sequence
from types import FrameType
from typing import NoReturn

from runner.cli.arguments import COMMANDS, build_parser
from runner.cli.streams import sturdy
from runner.cli.terminal import Remarks, keep_whole, say
from runner.errors import Advised, BadInput, Failure, nearest, without_credentials
from runner.tracking import attempts

_MAY_BE_NEGATIVE = ("--inputs", "--weights", "--bias", "--threshold", "--sort")
_ONLY_LOOKING = {
    *("--cfg", "-c", "--info", "-i", "--dry-run"),
    *("--help", "-h", "--shell-completion", "-sc"),
}


def main() -> NoReturn:
    # Rows are too short for threads in BLAS to help, and forking is safer without them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    sys.stdout, sys.stderr = sturdy(sys.stdout), sturdy(sys.stderr)
    logger = logging.getLogger("runner")
    logger.addHandler(Remarks())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for interrupt in (signal.SIGINT, signal.SIGTERM):
        signal.signal(interrupt, _interrupt)
    status = execute(sys.argv[1:])
    gc.freeze()  # spares the interpreter a last, slow collection
    sys.exit(status)


def _interrupt(number: int, _: FrameType | None) -> None:
    for interrupt in (signal.SIGINT, signal.SIGTERM):  # a second one ends it at once
        signal.signal(interrupt, signal.SIG_DFL)
    raise KeyboardInterrupt(number)


def execute(words: Sequence[str]) -> int:
    keep_whole(words)
    try:
        return _dispatch(list(words))
    except (BadInput, Failure) as error:
        message = str(error)
        if isinstance(error, Advised) and words[0] == "run":
            message = error.for_command(["neuron", *words])
        say(f"error: {without_credentials(message)}")
        return 2 if isinstance(error, BadInput) else 1
    except KeyboardInterrupt as interrupt:
        message = "\nStopped."
        if "run" in words[:1]:
            message += " Finished runs are kept, and the same command does the rest."
        say(message)
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        remedy = "Check that the disk has room and that you may write there"
        say(f"error: {error.strerror or error}{where}. {remedy}.")
        return 1
    except MemoryError:
        say("error: This does not fit in memory. Use fewer rows or features.")
        return 1


def _dispatch(words: list[str]) -> int:
    if words[:1] in (["-sc"], ["--shell-completion"]):  # Hydra's scripts call it without `run`
        words.insert(0, "run")
    if words and not words[0].startswith("-") and words[0] not in COMMANDS:
        hint = nearest(words[0], COMMANDS)
        if "=" in words[0]:
            hint = f"Did you mean: neuron run {shlex.join(words)}"
        raise BadInput(f"There is no command {words[0]!r}. {hint}")
    parser, commands = build_parser()
    if not words or words[0] not in COMMANDS:
        if parser.parse_args(words).version:
            from importlib.metadata import version

            print(f"neuron-runner {version('neuron-runner')}")
        else:
            parser.print_help()
        return 0
    if words[0] == "run" and _ONLY_LOOKING.isdisjoint(word.partition("=")[0] for word in words):
        attempts.begin()  # before parsing, which may refuse it too
    arguments = commands[words[0]].parse_intermixed_args(_joined_negatives(words[1:]))
    function, _ = COMMANDS[words[0]]
    status: int = pkgutil.resolve_name(f"runner.cli.{function}")(arguments)
    return status


def _joined_negatives(words: list[str]) -> list[str]:
    """Write `--weights -1,2` as one word, or argparse would take its value for an option."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in _MAY_BE_NEGATIVE and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
