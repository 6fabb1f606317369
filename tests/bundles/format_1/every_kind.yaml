# What bundle.zip holds. Neither is ever made again: each later version must open them as they are.
training: {epochs: 5}
variants:
  - {dataset: and, training.learning_rate: 0.1, training.trace: true}
  - {dataset: spam, neuron: "perceptron,sigmoid,adaline", training.batch_size: "1,7"}
  - {dataset: blobs, activation: "tanh,relu", neuron.weights: normal, dataset.noise: 0.1}
  - {dataset: line, training.order: random_mistake, training.keep: "pocket,average", repeats: 5}
  - {dataset: circle, neuron: sigmoid, dataset.degree: 2, dataset.scale: standard, folds: 3}
  - {dataset: fashion, neuron: "perceptron,sigmoid", training.l2: 0.001}
