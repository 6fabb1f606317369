# max(0, z)
name: relu
usual:
  neuron: gradient  # when no neuron is named
  rates: other  # which line of the dataset's `usual` applies
  loss: squared
