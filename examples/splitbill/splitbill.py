"""Share a bill among the people at a table. Amounts are whole cents."""


def with_tip(cents, percent):
    """The bill and its tip, rounded up to a cent."""
    return cents + (cents * percent + 99) // 100


def money(cents):
    return f"{cents // 100}.{cents % 100:02}"
