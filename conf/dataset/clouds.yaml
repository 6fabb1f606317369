# Gaussian clouds with the centres and spreads that you give
name: clouds
centres: [[-1.0, -1.0], [1.0, 1.0]]  # one for each cloud, in any dimension
spreads: 0.5  # the standard deviation; or one for each cloud, which may list one for each axis
sizes: 100  # training points in each cloud; or one number for each
cloud_classes: null  # null gives each cloud its own class; [A, A, B] joins the first two
test_size: 1000  # fresh test points
scale: none
usual:  # the training that suits it, for each kind of activation
  order: shuffle
  step: {learning_rate: 1.0, epochs: 100}
  sigmoid: {learning_rate: 0.1, epochs: 100}
  other: {learning_rate: 0.01, epochs: 100}
