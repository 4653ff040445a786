"""Test runners: how each is made to report its tests by name. To add one, give it a `Runner` in `trial.RUNNERS`."""
