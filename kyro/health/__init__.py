"""What `kyro doctor` and `kyro verify` look at: the installation, settings, state and closed history."""
