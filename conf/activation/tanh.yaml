# tanh(z), with targets -1 and +1
name: tanh
