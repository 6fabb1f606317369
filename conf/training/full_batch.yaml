# Plain gradient descent: one update for each epoch, from all the rows
batch_size: all
order: stored
learning_rate: 0.1
epochs: 1000
