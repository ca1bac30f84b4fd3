"""The runs that ask what the second critic of Colombo et al. adds: `python -m experiments.correction`."""
