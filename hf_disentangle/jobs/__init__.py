"""A folder for each job, with its settings, run, result, wording and templates."""
