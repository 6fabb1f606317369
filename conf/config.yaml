# The root of every run. `neuron list` shows each setting with its range and default, and
# `neuron run --cfg job` shows what a command resolves to.
defaults:
  - _self_
  - dataset: and
  # Left open, so that naming one of the two picks the usual other. With neither: a perceptron.
  - neuron: null
  - activation: null
  - experiment: null
