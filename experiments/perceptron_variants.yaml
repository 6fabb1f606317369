# Plain, pocket, averaged and margin perceptrons on spam, chosen by five folds.
dataset: spam
folds: 5
training: {learning_rate: 0.01, epochs: 10}
variants:
  - training.keep: last,pocket,average
  - training.margin: 1
expect:
  - outcome: epoch_limit
  # Each remedy steadies the plain perceptron, whose accuracy swings from fold to fold.
  - {when: {training.keep: last, training.margin: 0}, validation_accuracy_std: {min: 0.02}}
  - {when: {training.keep: pocket}, validation_accuracy: {min: 0.82}}
  - {when: {training.keep: average}, validation_accuracy: {min: 0.82}}
  - {when: {training.margin: 1}, validation_accuracy: {min: 0.82}}
