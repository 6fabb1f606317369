# Three features of 6,046 real e-mails, or of your own
name: spam
path: null  # or a folder with your own spam/ and ham/
words: null  # or the suspicious words for that mail
test_fraction: 0.2
scale: standard  # typed starting weights or binarize turn this default off
usual:  # the training that suits it, for each kind of activation
  order: shuffle
  step: {learning_rate: 1.0, epochs: 20}
  sigmoid: {learning_rate: 0.003, epochs: 20}
  other: {learning_rate: 0.0002, epochs: 20}
