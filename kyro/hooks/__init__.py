"""`kyro hook EVENT`: what a host calls around each tool use.

A hook with nothing to say must cost little more than starting Python, so these modules import no typing, no pathlib
and nothing else of Kyro's until they have something to say.
"""
