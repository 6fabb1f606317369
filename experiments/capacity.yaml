# A perceptron with 5 weights learns random labels for half of all sets of 10 points (Cover, 1965).
dataset: {name: random_labels, n_inputs: 5}
neuron.learn_bias: false
training.epochs: 2000
repeats: 200
show: [converged]
hydra:
  sweeper:
    params:
      dataset.size: 5,8,10,12,15,20
expect:
  # Cover's shares are 1, 0.773, 0.5, 0.274, 0.090 and 0.010. These allow three standard errors.
  - {when: {dataset.size: 5}, converged: {min: 0.98}}
  - {when: {dataset.size: 8}, converged: [0.68, 0.86]}
  - {when: {dataset.size: 10}, converged: [0.39, 0.61]}
  - {when: {dataset.size: 12}, converged: [0.18, 0.37]}
  - {when: {dataset.size: 15}, converged: [0.03, 0.15]}
  - {when: {dataset.size: 20}, converged: {max: 0.03}}
