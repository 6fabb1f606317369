# 1 when z >= 0, else 0
name: step
tie: one  # the output exactly at the threshold; or zero, or mistake
usual:
  neuron: perceptron  # when no neuron is named
  rates: step  # which line of the dataset's `usual` applies
  loss: null
