# 1 when z >= 0, else 0
name: step
