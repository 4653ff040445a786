"""Programming languages: what the experiment must know of each. To add one, list it in `registry.LANGUAGES`."""
