# 2 / (1 + exp(-steepness * z)) - 1, with targets -1 and +1
name: bipolar_sigmoid
steepness: 1.0
usual:
  neuron: gradient  # when no neuron is named
  rates: other  # which line of the dataset's `usual` applies
  loss: squared
