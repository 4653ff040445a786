"""The flags of each verb. A module is imported only when one of its verbs is called."""
