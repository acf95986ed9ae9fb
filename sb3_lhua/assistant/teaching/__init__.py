"""Teaching a model from its conversations with people, for ``lhua chat`` and ``lhua serve``.

A dialog goes to a log first, and to the model second. The model's file lists the logged dialogs
that it has learned from, so after a crash it can tell which ones it has missed.
"""
