# Gradient descent through any activation that has a slope
name: gradient
