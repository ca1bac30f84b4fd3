"""A user's whole job: a training run, scoring, an audit, a sweep or a study."""
