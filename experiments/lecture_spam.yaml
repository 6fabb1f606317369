# The lecture's spam weights, untrained, on 6,046 real e-mails.
dataset:
  name: spam
  test_fraction: 0
neuron:
  weights: [0.8, 0.5, 0.3]
  bias: 0.5
activation:
  name: threshold
  threshold: 3
training:
  epochs: 0
expect:
  # Well above the majority baseline of 0.686, with no training at all.
  - {when: {activation.threshold: 3}, outcome: evaluated, train_accuracy: [0.82, 0.86]}
