# Learning From Data, homework 1: updates and test error of the perceptron, over 1,000 random lines.
dataset: line
activation: {tie: mistake}
training: {order: random_mistake, epochs: 10000}
repeats: 1000
hydra:
  sweeper:
    params:
      dataset.size: 10,100
expect:
  # About three standard errors around the means of 6,000 independent trials.
  - outcome: converged
  - {when: {dataset.size: 10}, updates: [7.9, 11.9], test_accuracy: [0.881, 0.901]}
  - {when: {dataset.size: 100}, updates: [88, 140], updates_median: [52, 66], test_accuracy: [0.9856, 0.988]}
