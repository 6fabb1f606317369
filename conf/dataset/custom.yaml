# Whatever load() returns in your Python file
name: custom
file: ???  # a Python file with load(), or load(rng) to draw rows for each trial
params: null  # keyword arguments for load, as `name: value` lines
target: null  # the column with the classes; null goes by names, values and position
features: null  # null is all the other columns, less any ids
exclude: null  # columns to leave out
text: null  # or a column of messages, whose words become inputs
max_words: 5000  # the commonest words of the training rows
classes: null  # null is those of the table; or [negative, positive], a longer list, or all
categorical: null  # columns of numbers that are really categories
missing: refuse  # or drop, or fill
missing_marks: null  # cells that count as empty, besides ?, NA and the like
split: null  # or a column that marks the test rows
test_fraction: 0.2  # test rows of your own turn this default off
scale: standard  # typed starting weights or binarize turn this default off
reader_version: 2
usual:  # the training that suits it, for each kind of activation
  # auto suits the rate to the training rows, and adds epochs if that rate needs them.
  # A complete truth table takes its scale, test rows and training from and.yaml instead.
  order: shuffle
  step: {learning_rate: 1.0, epochs: 100}
  sigmoid: {learning_rate: auto, epochs: 100}
  other: {learning_rate: auto, epochs: 100}
