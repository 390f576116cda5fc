"""The classifier that is trained on each machine from the example sentences."""
