# A layer whose outputs are probabilities that add up to 1
defaults:
  - /activation@_global_.activation: sigmoid  # unless activation= names another
  - _self_
name: softmax
weights: zeros  # the start; or uniform, normal, or a list
spread: 0.5  # of a uniform or normal start
bias: 0.0
learn_bias: true
targets: binary
