"""Searching what a project has decided and learned."""
