"""Every verb with its options and its views, described once for all surfaces."""
