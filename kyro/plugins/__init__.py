"""Plugins. Their authors import `kyro.plugins.api`; verbs ask `kyro.plugins.in_force`."""
