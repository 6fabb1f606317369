# Each row once. Hebb's rule takes these values by itself.
epochs: 1
