"""What Kyro can be asked to do: gather facts, apply a rule in a transaction, return an answer."""
