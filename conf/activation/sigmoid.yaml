# 1 / (1 + exp(-steepness * z))
name: sigmoid
steepness: 1.0
usual:
  neuron: sigmoid  # when no neuron is named
  rates: sigmoid  # which line of the dataset's `usual` applies
  loss: cross_entropy
