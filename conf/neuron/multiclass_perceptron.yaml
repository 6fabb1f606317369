# A layer that moves a row's own class up, and the class that beat it down
defaults:
  - /activation@_global_.activation: step  # unless activation= names another
  - _self_
name: multiclass_perceptron
weights: zeros  # the start; or uniform, normal, or a list
spread: 0.5  # of a uniform or normal start
bias: 0.0
learn_bias: true
targets: binary
