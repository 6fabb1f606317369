# Two Fashion-MNIST classes, or one against the rest
name: fashion
