# 1 when z >= activation.threshold, else 0
name: threshold
threshold: 0.5
tie: one  # the output exactly at the threshold; or zero, or mistake
usual:
  neuron: perceptron  # when no neuron is named
  rates: step  # which line of the dataset's `usual` applies
  loss: null
