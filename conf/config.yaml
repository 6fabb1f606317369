# What `neuron run` does. Later entries win, and the command line wins over them all.
# `neuron list` shows what each setting allows, and `neuron run --cfg job` what a command comes to.
defaults:
  - training/default
  - dataset/_shared
  - dataset: and
  - neuron: perceptron  # a neuron's file names its usual activation
  - training: null  # a preset from training/, such as by_hand
  - _self_
  - experiment: null

seed: 0  # the source of the data, split, start and order
repeats: 1  # independent trials inside one run
folds: null  # or a number, for cross-validation on the training rows
variant: null  # a variant's `name` comes here
retrained: null  # true on the runs of a `retrain` step
from_rows: null  # a run on your own table lists here the defaults that followed from its rows

analysis: auto  # explain a single run, or the winners of a sweep; or all, or none
rank_by: accuracy  # what picks the best setting of a sweep
show: null  # further metrics for a sweep's table
runs_per_job: null  # on a cluster; null is the square root of the number of runs

tracking:
  uri: null  # null is MLFLOW_TRACKING_URI, or else ./mlflow.db
  experiment: auto  # the experiment file's name, or else neuron-runner
  reuse: true  # a sweep takes finished runs from the store

search:
  method: auto  # tpe if the sweep has an interval(...), or else the whole grid
  trials: 30
  seed: 0
