"""The built-in domains, each a folder in the format that users write."""

from pathlib import Path

NAMES = ("movie", "restaurant", "taxi")
FOLDER = Path(__file__).parent
