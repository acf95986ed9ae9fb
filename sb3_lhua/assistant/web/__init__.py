"""The web page and the JSON API of ``lhua serve``.

``desk`` keeps the conversations, and ``results`` the figures. Neither knows about HTTP, which is
the job of ``app``, ``access`` and ``server``; those three need the extra ``serve``.
"""
