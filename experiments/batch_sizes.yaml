# One rate, four batch sizes: larger batches make fewer, smoother steps in the same epochs.
dataset: spam
neuron: sigmoid
training: {learning_rate: 0.1, epochs: 20}
hydra:
  sweeper:
    params:
      training.batch_size: 1,10,100,all
expect:
  # 4,837 training rows make 484, 49 and 1 batches in each of the 20 epochs.
  - {when: {training.batch_size: 10}, updates: 9680, train_loss: {max: 0.46}}
  - {when: {training.batch_size: 100}, updates: 980, train_loss: {max: 0.46}}
  - {when: {training.batch_size: all}, updates: 20, train_loss: {min: 0.55}}
