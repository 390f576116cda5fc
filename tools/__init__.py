"""What a step can do: reads scoped to the customer, the one write path, and the runtime under both."""
