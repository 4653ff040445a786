from kyro.catalogue.command import values

OVERRIDE = values("--override", "go past a gate that blocks, and record why", "overrides", "GATE::REASON")
