"""Tables, migrations, locks and checkpoints."""
