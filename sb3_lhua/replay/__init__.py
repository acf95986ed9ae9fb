"""Dialogs as arrays, and the buffer that holds their transitions."""
