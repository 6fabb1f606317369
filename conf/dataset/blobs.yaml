# Two Gaussian clouds
name: blobs
n_inputs: 2
separation: 4.0  # between the centres, in standard deviations
size: 100  # training points
test_size: 1000  # fresh test points
scale: none
usual:  # the training that suits it, for each kind of activation
  order: shuffle
  step: {learning_rate: 1.0, epochs: 100}
  sigmoid: {learning_rate: 0.1, epochs: 100}
  other: {learning_rate: 0.01, epochs: 100}
