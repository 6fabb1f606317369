# One row at a time, with the rate, epochs and order that suit the dataset
# Those stand under `usual` in the dataset's file. The other presets hold only what differs.
solver: gradient  # step by step; or least_squares, or newton
learning_rate: ${dataset.usual.${activation.usual.rates}.learning_rate}
epochs: ${dataset.usual.${activation.usual.rates}.epochs}
order: ${dataset.usual.order}
random: own  # or numpy, to draw the start and the order from its RandomState(seed)
loss: ${activation.usual.loss}
batch_size: 1  # the rows in each update, or all
keep: last  # which weights to return; or pocket, average, best_validation or best_average
l2: 0.0  # weight decay
decay: 0.0  # the rate is divided by 1 + decay * (epoch - 1)
schedule: inverse  # or sqrt, to divide it by the square root of that
margin: 0.0  # a perceptron also updates this near its threshold
class_weight: null  # or balanced, or [negative, positive]
tolerance: null  # stop once an epoch moves the weights no further than this
patience: null  # stop after this many epochs without improvement
max_updates: null  # stop after this many updates
trace: false  # print and log each step; or epochs, for a line each
