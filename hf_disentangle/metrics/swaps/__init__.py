"""The statistics of twins' scores, which the swap test, the trainer and `flip_rate` share."""
