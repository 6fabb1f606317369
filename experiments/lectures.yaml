# A perceptron and a sigmoid neuron on four gates, on spam, and on trousers against ankle boots.
variants:
  - dataset: and,or,nor,xor
    neuron: perceptron,sigmoid
  # No line separates spam from ham, so the last weights swing widely. Their average does not.
  - dataset: spam
    neuron: perceptron
    training.keep: average
  - dataset: spam
    neuron: sigmoid
  - dataset: fashion
    neuron: perceptron,sigmoid
