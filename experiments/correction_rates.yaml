# The same comparison at three rates: the sigmoid's advantage shrinks, and at 0.1 it is gone.
defaults:
  - boots_vs_trousers
hydra:
  sweeper:
    params:
      training.learning_rate: 0.001,0.01,0.1
