"""An invented shop in both languages, for trying aftercart with no data of your own."""
