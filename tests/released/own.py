"""A student's rule and activation, in arithmetic that is the same on every machine."""


def update(weights, bias, x, target, learning_rate):
    z = bias
    for weight, value in zip(weights, x, strict=True):
        z += weight * value
    error = (target == 1) - int(z >= 0)
    return weights + learning_rate * error * x, bias + learning_rate * error


def activate(z):
    return 0.5 + z / (2 + 2 * abs(z)), 0.5 / ((1 + abs(z)) * (1 + abs(z)))
