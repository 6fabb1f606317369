# Rows typed into the config
name: points
x: ???  # the rows of inputs, such as [[0, 1], [2, 0.5]]
y: ???  # each row's class, such as [0, 1]
encoding: binary  # or bipolar, for inputs of -1 and +1
test_fraction: 0.0
scale: none
usual:  # the training that suits it, for each kind of activation
  order: stored
  step: {learning_rate: 1.0, epochs: 100}
  sigmoid: {learning_rate: 0.1, epochs: 100}
  other: {learning_rate: 0.01, epochs: 100}
