"""LLM, tool and condition steps: state in, a small update out."""
