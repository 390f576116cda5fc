"""The local tier: entities, clauses and the classifier's labels, put together as commands."""
