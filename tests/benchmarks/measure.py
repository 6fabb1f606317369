"""Time a whole command, and watch the memory of all its processes."""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

NEURON = str(Path(sys.executable).with_name("neuron"))
PEER = str(Path(__file__).parent / "baseline" / "peer.py")


@dataclass
class Measured:
    seconds: float
    first_output: float | None  # when standard output first had something on it
    resident_mb: float  # the peak of the sum over the processes
    proportional_mb: float  # the same, with shared pages counted once


def environment():
    """Settings that pin OpenBLAS to an old kernel would slow the baseline."""
    return {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}


def measure(command, folder, status=0, env=None, stop_at_output=False):
    peaks, first = [0, 0], []
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment() | (env or {}),
            stdout=subprocess.PIPE,
            stderr=errors,
        )
        root, ended = psutil.Process(process.pid), threading.Event()

        def watch():
            while not ended.wait(0.25):
                with contextlib.suppress(psutil.Error):
                    found = [p.memory_full_info() for p in (root, *root.children(True))]
                    peaks[0] = max(peaks[0], sum(memory.rss for memory in found))
                    peaks[1] = max(peaks[1], sum(getattr(m, "pss", m.rss) for m in found))

        threading.Thread(target=watch, daemon=True).start()
        if process.stdout.read(1):
            first.append(time.perf_counter() - started)
        if stop_at_output:
            process.terminate()
        process.stdout.read()
        code = process.wait()
        seconds = first[0] if stop_at_output else time.perf_counter() - started
        ended.set()
        errors.seek(0)
        assert code == status, errors.read().decode()[-2000:]
    return Measured(seconds, first[0] if first else None, peaks[0] / 1e6, peaks[1] / 1e6)


def made_up_table(rows, width):
    """Two overlapping classes, in a last column `y`."""
    random = np.random.RandomState(0)
    x = random.normal(size=(rows, width))
    y = x @ random.normal(size=width) + random.normal(size=rows) * width**0.5 / 2 > 0
    return pd.DataFrame(x.round(6)).add_prefix("x").assign(y=y * 1)


def best_of(function, times=3):
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def table(header, rows):
    """Markdown, a row at a time as the rows are measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
