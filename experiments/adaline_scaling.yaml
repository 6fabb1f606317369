# Full-batch Adaline on spam at one rate: it diverges on raw counts and learns on scaled ones.
dataset: spam
neuron: adaline
training: {learning_rate: 0.1, epochs: 50, batch_size: all}
hydra:
  sweeper:
    params:
      dataset.scale: none,standard
expect:
  - {when: {dataset.scale: none}, outcome: diverged}
  - {when: {dataset.scale: standard}, outcome: completed, train_accuracy: {min: 0.72}}
