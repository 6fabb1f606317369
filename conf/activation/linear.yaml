# z itself
name: linear
