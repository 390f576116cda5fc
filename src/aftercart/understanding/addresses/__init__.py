"""Finding a postal address, or part of one, in a message."""
