# The perceptron against the delta rule on two clouds that overlap: only the delta rule settles.
dataset: {name: clouds, centres: [[-1, 0], [1, 0.5]], spreads: 0.8, validation_fraction: 0.2}
neuron.targets: bipolar
training: {learning_rate: 0.002, epochs: 30}
repeats: 20
hydra:
  sweeper:
    params:
      neuron: perceptron,adaline
expect:
  # The centres are 2.58 spreads apart, so the best line gets 0.901 of new points right.
  - {when: {neuron: adaline}, test_accuracy: [0.89, 0.91], test_accuracy_std: {max: 0.015}}
  - when: {neuron: perceptron}
    outcome: epoch_limit
    test_accuracy: {max: 0.885}
    test_accuracy_std: {min: 0.02}
