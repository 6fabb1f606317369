# Your own activate(z), from activation.file
name: custom
file: ???  # a Python file with activate(z)
params: null  # keyword arguments for activate, as `name: value` lines
usual:
  neuron: gradient  # when no neuron is named
  rates: other  # which line of the dataset's `usual` applies
  loss: squared
