# 1 / (1 + exp(-steepness * z))
name: sigmoid
