"""`kyro hook EVENT`, which a host calls when a session starts and around each tool use.

Most calls give no answer and must cost little more than starting Python. So these modules import neither typing,
pathlib nor the rest of Kyro until they need to.
"""
