"""`kyro hook EVENT`, which a host calls when a session starts, around each tool use, and when an agent stops.

Most calls give no answer and must cost little more than starting Python. So these modules import neither typing,
pathlib nor the rest of Kyro until they need to.
"""
