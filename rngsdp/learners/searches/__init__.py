"""The searches that learners run. Each file is one way of looking, with its kernels and its costs."""
