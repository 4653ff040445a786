"""Quality gates: explainable shares that block or warn."""
