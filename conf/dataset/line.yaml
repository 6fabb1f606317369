# Random points on either side of a random line
name: line
