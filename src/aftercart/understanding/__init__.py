"""Text to commands: the local tier, the LLM tier, and the choice between them."""
