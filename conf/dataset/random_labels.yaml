# Random points, each with a class from the toss of a coin
name: random_labels
n_inputs: 2
size: 10  # training points
test_size: 0  # no rule can predict a coin
scale: none
usual:  # the training that suits it, for each kind of activation
  order: shuffle
  step: {learning_rate: 1.0, epochs: 1000}
  sigmoid: {learning_rate: 0.1, epochs: 100}
  other: {learning_rate: 0.01, epochs: 100}
