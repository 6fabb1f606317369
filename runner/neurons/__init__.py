"""An activation, a learning rule and one training loop: arrays become a result."""
