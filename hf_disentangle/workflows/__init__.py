"""A user's whole job: a style run, scoring rewrites, or an audit."""
