# Gradient descent on the weighted sum itself
name: adaline
