"""`aftercart serve`: the HTTP API, the customer chat and the staff console."""
