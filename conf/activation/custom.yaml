# Your own activate(z), from activation.file
name: custom
