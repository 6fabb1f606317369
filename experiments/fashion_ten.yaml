# Three kinds of layer on all ten classes of Fashion-MNIST. It needs the whole dataset.
dataset: {name: fashion, classes: all}
variants:
  - {name: softmax, neuron: softmax}
  - {name: ten sigmoid neurons, neuron: sigmoid}
  - {name: averaged perceptron, neuron: perceptron, training.keep: average}
expect:
  - {when: {neuron: softmax}, test_accuracy: {min: 0.838}}
  - {when: {neuron: sigmoid}, test_accuracy: {min: 0.83}}
  # The benchmark that was published with the dataset gives 0.782 for a perceptron.
  - {when: {neuron: perceptron}, test_accuracy: {min: 0.782}}
