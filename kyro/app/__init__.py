"""What every verb stands on: its declaration, the session, the transaction and the steps that verbs share."""
