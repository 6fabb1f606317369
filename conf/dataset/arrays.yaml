# Data passed from Python, as runner.run(data=...)
name: arrays
