# Gradient descent through a sigmoid (the logistic neuron)
name: sigmoid
