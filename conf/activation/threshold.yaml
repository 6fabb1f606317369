# 1 when z >= activation.threshold, else 0
name: threshold
