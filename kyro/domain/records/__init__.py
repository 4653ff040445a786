"""What a scope keeps beside its tasks: debt, rules, decisions, learnings and trace events."""
