# Nielsen's neuron: from a saturated start, squared loss learns slowly and cross-entropy does not.
# Neural Networks and Deep Learning, chapter 3. The input is 1 and the target is 0.
dataset: {name: points, x: [[1]], y: [0]}
neuron: sigmoid
training: {learning_rate: 0.15, epochs: 300}
analysis: all
hydra:
  sweeper:
    params:
      training.loss: squared,cross_entropy
variants:
  - {neuron.weights: [0.6], neuron.bias: 0.9}
  - {neuron.weights: [2], neuron.bias: 2}
expect:
  # The book's outputs are 0.09 and 0.20, and the loss is half of the output squared.
  - when: {training.loss: squared, neuron.bias: 0.9}
    weights: [[-1.283133, -1.283131]]
    bias: [-0.983133, -0.983131]
  - when: {training.loss: squared, neuron.bias: 2}
    train_loss: [0.019, 0.021]
  # An output below 0.02 from either start.
  - when: {training.loss: cross_entropy}
    train_loss: {max: 0.02}
