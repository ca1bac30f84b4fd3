"""What each job gives. `to_json` has the keys of its stored file, which later releases keep."""
