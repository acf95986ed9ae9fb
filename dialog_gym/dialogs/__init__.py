"""The engine: the state of one dialog, and the rules by which it moves on."""
