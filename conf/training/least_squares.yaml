# The exact least-squares fit. training.solver=least_squares takes these values by itself.
solver: least_squares
learning_rate: 1.0
epochs: 1
order: stored
