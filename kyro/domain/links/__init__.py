"""The links between requirements, scenarios, stories, tasks, decisions, files and tests."""
