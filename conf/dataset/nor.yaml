# 0 when any input is 1
name: nor
n_inputs: 2  # from 4 inputs on, the usual epochs grow to 8 * n_inputs ** 2
encoding: binary  # or bipolar, for inputs of -1 and +1
test_fraction: 0.0
scale: none
usual:  # the training that suits it, for each kind of activation
  order: stored
  step: {learning_rate: 1.0, epochs: 100}
  sigmoid: {learning_rate: 1.0, epochs: 100}
  other: {learning_rate: 0.05, epochs: 100}
