"""The `aftercart` command."""
