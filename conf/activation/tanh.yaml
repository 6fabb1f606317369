# tanh(z), with targets -1 and +1
name: tanh
usual:
  neuron: gradient  # when no neuron is named
  rates: other  # which line of the dataset's `usual` applies
  loss: squared
