# 1 when an odd number of inputs is 1
name: xor
