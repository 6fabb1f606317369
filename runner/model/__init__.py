"""A trained neuron: its forward pass, and the result.json that stores it."""
