"""The code that all verbs share: their declaration, the session, the transaction and common steps."""
