# @package _global_
# As on a sheet worked on paper: stored order, no scaling and no test rows
training:
  order: stored
dataset:  # each dataset takes those of these settings that it has
  scale: none
  test_fraction: 0.0
  test_size: 0
