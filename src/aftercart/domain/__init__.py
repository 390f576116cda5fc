"""Orders, money and changes to them. No framework, database or network."""
