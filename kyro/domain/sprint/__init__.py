"""The work of a sprint: tasks, the route, reviews, gates, QA and the close."""
