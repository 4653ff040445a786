"""Work out a project's test and lint commands from its files, without running any."""
