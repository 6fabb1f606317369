# Gradient descent through a sigmoid (the logistic neuron)
defaults:
  - /activation@_global_.activation: sigmoid  # unless activation= names another
  - _self_
name: sigmoid
weights: zeros  # the start; or uniform, normal, or a list
spread: 0.5  # of a uniform or normal start
bias: 0.0
learn_bias: true
targets: binary  # 0 and 1; or bipolar, for -1 and +1
