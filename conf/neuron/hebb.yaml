# Hebb's rule: one pass that adds each input times its target
defaults:
  - /activation@_global_.activation: step  # unless activation= names another
  - _self_
name: hebb
weights: zeros  # the start; or uniform, normal, or a list
spread: 0.5  # of a uniform or normal start
bias: 0.0
learn_bias: true
targets: bipolar  # -1 and +1; or binary, for 0 and 1
