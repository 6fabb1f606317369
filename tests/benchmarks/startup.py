"""What a user waits for when there is hardly any work: one run, help, and the very first run."""

import sys
import tempfile
from statistics import median

from measure import NEURON, PEER, measure, table

LIGHT = [
    (["--help"], 0),
    (["list"], 0),
    (["explain", "--inputs", "4,0.2,2", "--weights", "0.8,0.5,0.3"], 0),
    (["-sc", "query=bash"], 0),
    (["run", "training.epoch=3"], 2),
]


def single_runs(times):
    with tempfile.TemporaryDirectory() as folder:
        peer = [sys.executable, PEER, "store=peer"]
        for name in ("and", "spam"):
            ours = [NEURON, "run", f"dataset={name}"]
            # In turns, and the first of each only creates its store.
            pairs = [(measure(ours, folder), measure(peer, folder)) for _ in range(times + 1)][1:]
            shown = median(own.first_output for own, _ in pairs)
            ended, stock = (median(m.seconds for m in side) for side in zip(*pairs, strict=True))
            yield (
                f"`neuron run dataset={name}`",
                f"{shown:.2f} ({shown / stock:.2f})",
                f"{ended:.2f} ({ended / stock:.2f})",
                f"{stock:.2f}",
                f"{pairs[0][0].proportional_mb:.0f}, {pairs[0][1].proportional_mb:.0f}",
            )


def light_commands(times):
    with tempfile.TemporaryDirectory() as folder:
        typed = {"COMP_LINE": "neuron run training.le"}
        for words, status in LIGHT:
            sides = ([NEURON, *words], status), ([sys.executable, "-c", "import hydra"], 0)
            pairs = [[measure(c, folder, s, typed).seconds for c, s in sides] for _ in range(times)]
            ours, hydra = map(median, zip(*pairs, strict=True))
            yield f"`neuron {' '.join(words[:2])}`", f"{ours:.3f}", f"{ours / hydra:.1f}"


def first_runs(times):
    """Each run is in an empty folder. The first also has no compiled loop and no font cache."""
    for words in ([], ["-m", "experiment=lectures"]):
        pairs = []
        for _ in range(times):
            with tempfile.TemporaryDirectory() as cache:
                env = {"NEURON_CACHE_DIR": cache, "MPLCONFIGDIR": cache}
                pairs.append([in_empty_folder([NEURON, "run", *words], env) for _ in range(2)])
        first, later = map(median, zip(*pairs, strict=True))
        command = " ".join(["neuron run", *words])
        yield f"`{command}`", f"{first:.1f}", f"{later:.1f}", f"{first - later:+.1f}"


def in_empty_folder(command, env):
    with tempfile.TemporaryDirectory() as folder:
        return measure(command, folder, env=env).seconds


def main(quick):
    times = 1 if quick else 5
    header = ("Command", "Result shown, s", "Ended, s", "Baseline, s", "MB: ours, baseline")
    table(header, single_runs(times))
    table(("Command", "Seconds", "Times `import hydra`"), light_commands(2 * times))
    table(("Command", "First, s", "Later, s", "Difference"), first_runs(min(times, 3)))
