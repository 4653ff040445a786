"""Turn verbs' answers into text. Nothing here reads or changes state."""
