"""Makes the package's name tagger and its lists. `python -m experiments.name_tagger --help` has the steps."""
