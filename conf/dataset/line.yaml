# Random points on either side of a random line
name: line
n_inputs: 2  # with more, the line is a hyperplane
margin: 0.0  # no point is nearer to the line than this
size: 100  # training points
test_size: 1000  # fresh test points
scale: none
usual:  # the training that suits it, for each kind of activation
  order: shuffle
  step: {learning_rate: 1.0, epochs: 1000}
  sigmoid: {learning_rate: 0.1, epochs: 100}
  other: {learning_rate: 0.01, epochs: 100}
