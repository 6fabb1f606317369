# Return the mean of the weights over all steps, which steadies a perceptron on overlapping classes
keep: average
