# One correction at rate 0.01: a step neuron flips many more decisions than a sigmoid neuron.
dataset: fashion
training:
  learning_rate: 0.01
analysis: all
hydra:
  sweeper:
    params:
      neuron: perceptron,sigmoid
      seed: range(5)
