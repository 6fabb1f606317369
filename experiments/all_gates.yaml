# A perceptron on each of the 16 Boolean functions of two inputs. All but XOR and XNOR converge.
dataset: boolean
hydra:
  sweeper:
    params:
      dataset.function: range(16)
