# Your own update rule, from neuron.file
defaults:
  - /activation@_global_.activation: step  # unless activation= names another
  - _self_
name: custom
file: ???  # a Python file with update(weights, bias, x, target, learning_rate)
params: null  # keyword arguments for update, as `name: value` lines
weights: zeros  # the start; or uniform, normal, or a list
spread: 0.5  # of a uniform or normal start
bias: 0.0
learn_bias: true
targets: binary  # 0 and 1; or bipolar, for -1 and +1
layer: false  # true hands the function a whole layer
