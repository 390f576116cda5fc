"""The shop's own documents and its policy, searched for the passage that answers a question."""
