"""The built-in parser, in the order in which its steps run.

1. ``tokens`` splits a text into plain words, and ``quantities`` reads numbers, times and dates.
2. ``spotting`` marks each stretch of words as a value, a slot's name, a cue or an unknown word.
   It draws on ``vocabulary``, which joins a domain's own words to those of ``english.toml``.
3. ``party`` counts people, and ``placing`` decides which slot each other value belongs to.
4. ``wishes`` turns the values into wishes, with the help of ``negation``, ``ranges`` and
   ``degrees``.
5. ``questions``, ``doubts`` and ``signals`` read what is asked, what was not understood, and
   whether the person agrees, objects or leaves.
"""
