"""Making and changing a plan, and finding what is wrong with one."""
