"""The JSON routes under /v1. The pages do everything through these."""
