"""`neuron run`. Each step imports only what it needs, so a mistake is refused at once."""

import argparse
from pathlib import Path

from runner.errors import BadInput


def run(arguments: argparse.Namespace) -> int:
    if arguments.shell_completion:
        from runner.cli.choices import complete

        return complete(arguments.overrides)

    from runner.config.plan import make_plan

    folder, overrides = arguments.config_dir, _overrides(arguments)
    folders = (folder,) if folder else ()
    plan = make_plan(overrides, arguments.multirun, folders)
    if arguments.cfg or arguments.info:
        from runner.config.inspection import config_text, show_info

        if arguments.cfg:
            print(config_text(plan, arguments.cfg, arguments.package), end="")
        else:
            show_info(plan, arguments.info)
        return 0
    if arguments.resolve or arguments.package:
        raise BadInput("--resolve and --package go with --cfg. Add --cfg job.")

    from runner.runs.store_writer import StoreWriter

    words = ["--config-dir", str(folder), *overrides] if folder else overrides
    with StoreWriter(plan, words, may_fork=True) as store:
        # The store's workers import MLflow while this process imports Numba and loads the data.
        from runner.cli.progress import print_dry_run, print_sweep

        return print_dry_run(plan, store) if arguments.dry_run else print_sweep(plan, store)


def _overrides(arguments: argparse.Namespace) -> list[str]:
    """The overrides, with Hydra's --config-name turned into experiment=NAME."""
    folder, name, overrides = arguments.config_dir, arguments.config_name, list(arguments.overrides)
    if folder and not folder.is_dir():
        raise BadInput(f"There is no folder {folder}. Check --config-dir.")
    if any(word.lstrip("+").startswith("experiment=") for word in overrides):
        if name:
            raise BadInput("--config-name and experiment= both name the experiment. Keep one.")
    elif name:
        experiment = name if Path(name).is_file() else name.removesuffix(".yaml")
        overrides.insert(0, f"experiment={experiment}")
    return overrides
