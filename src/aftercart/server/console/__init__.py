"""The staff console: pages that only read. Their forms post to the API."""
