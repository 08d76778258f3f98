"""The structure detection procedure as its paper gives it: training, models and tests on images."""
