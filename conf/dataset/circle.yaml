# Random points inside and outside a circle
name: circle
