"""Starting an agent without a person at the keyboard, and reading what it printed."""
