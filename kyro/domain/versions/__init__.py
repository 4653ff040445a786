"""State over time: older formats, archives, and what differs between two versions."""
