# Black-and-white pixels against grey ones, on T-shirts and shirts. It needs all of Fashion-MNIST.
dataset:
  name: fashion
  classes: [t_shirt, shirt]
variants:
  - neuron: perceptron
    training.keep: average
  - neuron: sigmoid
hydra:
  sweeper:
    params:
      dataset.binarize: null,0.5
      seed: range(3)
