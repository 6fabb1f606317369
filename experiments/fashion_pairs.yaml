# A sigmoid neuron on all 45 pairs of Fashion-MNIST classes, drawn as a heat map.
dataset: fashion
neuron: sigmoid
variants:
  - dataset.classes: [[0, 1], [0, 2], [0, 3], [0, 4], [0, 5], [0, 6], [0, 7], [0, 8], [0, 9]]
  - dataset.classes: [[1, 2], [1, 3], [1, 4], [1, 5], [1, 6], [1, 7], [1, 8], [1, 9]]
  - dataset.classes: [[2, 3], [2, 4], [2, 5], [2, 6], [2, 7], [2, 8], [2, 9]]
  - dataset.classes: [[3, 4], [3, 5], [3, 6], [3, 7], [3, 8], [3, 9]]
  - dataset.classes: [[4, 5], [4, 6], [4, 7], [4, 8], [4, 9]]
  - dataset.classes: [[5, 6], [5, 7], [5, 8], [5, 9]]
  - dataset.classes: [[6, 7], [6, 8], [6, 9]]
  - dataset.classes: [[7, 8], [7, 9]]
  - dataset.classes: [[8, 9]]
