"""Graph state, commands, outcomes, and the payloads of an approval. All of it is checkpointed as JSON."""
