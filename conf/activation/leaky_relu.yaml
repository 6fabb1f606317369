# z from 0 upwards, and leak * z below
name: leaky_relu
leak: 0.01
usual:
  neuron: gradient  # when no neuron is named
  rates: other  # which line of the dataset's `usual` applies
  loss: squared
