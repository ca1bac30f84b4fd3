"""Users' files and named corpora in, data sets out."""
