# Newton's method. training.solver=newton takes these values by itself.
solver: newton
learning_rate: 1.0  # the share of each full step that is taken
order: stored
