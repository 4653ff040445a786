"""Learning a codebase's conventions by counting."""
