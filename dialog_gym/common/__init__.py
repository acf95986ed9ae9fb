"""Plumbing that both packages share. Nothing here knows about dialogs."""
