"""Whether a sweep's Slurm jobs are still there. Hydra's launcher interface cannot say."""

import subprocess
import time
from pathlib import Path


def _job_ids(folder: Path) -> list[str]:
    """Read the jobs' ids from submitit's folders, which are named ARRAY_TASK."""
    jobs = (folder / ".submitit").glob("[0-9]*/*_submitted.pkl")
    return sorted({file.parent.name.partition("_")[0] for file in jobs})


def cancel(folder: Path) -> None:
    if ids := _job_ids(folder):
        # submitit's jobs ignore the SIGTERM that a plain scancel starts with.
        for options in (("--signal=KILL", "--full"), ()):
            subprocess.run(["scancel", *options, *ids], capture_output=True, check=False)


class Queue:
    def __init__(self, folder: Path) -> None:
        self._folder, self._ids = folder, list[str]()
        self._started = self._asked = time.monotonic()

    def ids(self) -> list[str]:
        self._ids = self._ids or _job_ids(self._folder)
        return self._ids

    def is_empty(self) -> bool:
        """Whether every job has ended. The shared controller is asked ever more rarely."""
        now = time.monotonic()
        if now - self._asked < min(2 + (now - self._started) / 10, 60):
            return False
        self._asked = now
        command = ["squeue", "--noheader", "--format=%i", f"--jobs={','.join(self._ids)}"]
        answer = subprocess.run(command, capture_output=True, text=True, check=False)
        return "Invalid job id" in answer.stderr if answer.returncode else not answer.stdout.strip()
