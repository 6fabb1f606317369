# Gradient descent through any activation that has a slope
defaults:
  - /activation@_global_.activation: sigmoid  # unless activation= names another
  - _self_
name: gradient
weights: zeros  # the start; or uniform, normal, or a list
spread: 0.5  # of a uniform or normal start
bias: auto  # 0; for a ReLU on a wide table of your own, the share of class 1
learn_bias: true
targets: binary  # 0 and 1; or bipolar, for -1 and +1
