"""What makes training quick and exact. The neuron can be understood without these files."""
