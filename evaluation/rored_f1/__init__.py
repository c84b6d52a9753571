"""The RoRED metric, as an `evaluate` module."""
