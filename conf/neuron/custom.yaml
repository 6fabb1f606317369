# Your own update rule, from neuron.file
name: custom
