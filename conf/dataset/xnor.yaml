# 1 when an even number of inputs is 1
name: xnor
