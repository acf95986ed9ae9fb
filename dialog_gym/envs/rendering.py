"""Transcripts as pictures, for tools that record video."""

import textwrap

import numpy as np
from PIL import Image, ImageDraw

SIZE = (640, 480)
COLUMNS, LINES = 100, 32


def draw_text(text: str) -> np.ndarray:
    """Draw the last lines of a text as an RGB array of fixed size."""
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, COLUMNS)]
    image = Image.new("RGB", SIZE, "white")
    ImageDraw.Draw(image).multiline_text((8, 8), "\n".join(lines[-LINES:]), fill="black")
    return np.array(image)
