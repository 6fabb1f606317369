"""`neuron ui`."""

import argparse
import webbrowser

from runner.cli.output import say
from runner.cli.store import opened
from runner.errors import Failure, without_credentials
from runner.tracking import reading
from runner.tracking.server import runs_page, serve


def execute(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        experiment = reading.latest_experiment(location)

    def open_page(address: str) -> None:
        print(runs_page(address, experiment))
        if not arguments.no_browser:
            webbrowser.open(runs_page(address, experiment))

    if location.database is None:
        open_page(without_credentials(location.uri))
        return 0
    say(f"Starting the MLflow UI for {location}. Ctrl-C stops it.")
    try:
        with serve(location, arguments.port) as (address, server):
            open_page(address)
            raise Failure(f"The MLflow UI stopped with status {server.wait()}. Start it again.")
    except KeyboardInterrupt:
        return 0
