# @package _global_
# Set a fifth of the rows aside, stop when they no longer improve, and return the best epoch
training:
  keep: best_validation
  patience: 10
dataset:
  validation_fraction: 0.2
