"""The neuron, as in the lecture. Read activations.py, rules.py, losses.py and training.py."""
