"""Measuring the agent against outside yardsticks."""
