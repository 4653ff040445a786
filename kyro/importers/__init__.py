"""Reading other tools' backlogs and plain documents, and bringing them into a scope."""
