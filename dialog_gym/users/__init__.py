"""The other side of the dialog: rule-based, learned or human."""
