# How every dataset is prepared, unless its own file says otherwise
validation_fraction: 0.0  # the share of training rows set aside to validate
remove_fraction: null  # the share of training rows to remove; or a list, with one for each class
remove_from: null  # null is every class; or the classes, or clouds, to remove them from
removed_to: null  # null leaves the removed rows out; or validation
max_train_rows: null  # train on a sample of at most this many rows
noise: 0.0  # the share of training labels that are flipped
binarize: null  # inputs from this value upwards become 1, the others 0
degree: 1  # add the products of up to this many inputs
