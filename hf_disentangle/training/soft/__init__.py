"""The loss terms of the eight architectures that Shibaev et al. (2023) compare, for the soft autoencoder."""
