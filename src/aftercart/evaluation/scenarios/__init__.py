"""A shop's own scenarios, played on scratch copies of its home."""
