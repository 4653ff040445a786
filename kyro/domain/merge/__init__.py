"""The three-way merge of state. "Ours" is the side that is checked out, as in git."""
