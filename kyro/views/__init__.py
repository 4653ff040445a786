"""Answers as text. Nothing here reads or changes state."""
