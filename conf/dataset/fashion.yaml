# Two Fashion-MNIST classes, one against the rest, or all ten
name: fashion
classes: [trouser, ankle_boot]  # negative, positive; or a longer list, or all
path: null  # or a folder with the four official files
test_size: null  # or at most this many of the official test images
scale: none  # the pixels already run from 0 to 1
usual:  # the training that suits it, for each kind of activation
  order: shuffle
  step: {learning_rate: 0.01, epochs: 20}
  sigmoid: {learning_rate: 0.0005, epochs: 20}
  other: {learning_rate: 0.0001, epochs: 20}
