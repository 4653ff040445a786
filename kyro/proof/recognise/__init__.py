"""The test and lint commands that a project's own files point to. Nothing here runs one."""
