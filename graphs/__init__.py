"""Wiring only: the router, the registry, and one typed StateGraph for each capability."""
