# z itself
name: linear
usual:
  neuron: adaline  # when no neuron is named
  rates: other  # which line of the dataset's `usual` applies
  loss: squared
