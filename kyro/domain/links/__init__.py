"""What links to what: requirement, scenario, story, task, decision, file and test."""
