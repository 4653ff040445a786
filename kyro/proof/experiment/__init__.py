"""The experiment: take a change out of a copy of the project, and see whether any test notices."""
