# Two Gaussian clouds
name: blobs
