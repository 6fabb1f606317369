"""Rebuild the shipped data: `python tests/tools/rebuild_data.py spam|fashion FOLDER OUTPUT`."""

import argparse
from pathlib import Path

import numpy as np

from runner.datasets import fashion, fashion_files, spam


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=["spam", "fashion"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    if arguments.dataset == "spam":
        spam.save_table(spam.extract(arguments.folder), arguments.output)
    else:
        parts = fashion_files.read_folder(arguments.folder)
        images, labels, part = fashion.select(parts, fashion.SHIPPED_LABELS)
        np.savez_compressed(arguments.output, images=images, labels=labels, part=part)


if __name__ == "__main__":
    main()
