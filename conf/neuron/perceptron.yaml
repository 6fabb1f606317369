# Corrects its mistakes, and stops after a clean epoch
name: perceptron
