"""TC-Bot's movie data (MiuLab and Microsoft Research, MIT), from the cache or a user's folder."""

import io
import os
import pickle
from pathlib import Path
from typing import Any, NoReturn

from dialog_gym.acts import INTENTS
from dialog_gym.domains.domain import Domain
from dialog_gym.domains.files import downloads
from dialog_gym.goals import Goal

BASE_URL = (
    "https://raw.githubusercontent.com/MiuLab/TC-Bot/"
    "071a5a08dc85dc80adf51284d6f15f2b491098be/src/deep_dialog/data/"
)
ROWS_FILE = "movie_kb.1k.p"
GOALS_FILE = "user_goals_first_turn_template.part.movie.v1.p"
VALUES_FILE = "dicts.v3.p"
SLOTS_FILE = "slot_set.txt"
INTENTS_FILE = "dia_acts.txt"
SHA256 = {
    ROWS_FILE: "caaca706bde2c4be0de4289e0429ebf395d9d86322db2f35477722d107c03c66",
    GOALS_FILE: "cb8e4bf552f3be399c0d4aa2cefc954e45ea6da57555c1235fbc063f990eb091",
    VALUES_FILE: "dcfb95aeb4bc29222720d4027e139765e874d89d413f1525138452433c1aa0a8",
    SLOTS_FILE: "36b27ba2392b6a3fb3c6c22e400d7d1ac4187a6cd9294d42cbe7076e9fffe715",
    INTENTS_FILE: "9e20e76381ad6fdaeda16cb2022ac5d7a8c546c355635e5ce12ae3dc185d0bdc",
}

# The slots that each code base's agent can ask for. It can tell them all but the party's size.
VARIANTS = {
    "ddq": "moviename theater starttime date numberofpeople state city zip distanceconstraints "
    "video_format theater_chain price",
    "tcbot": "moviename theater starttime date numberofpeople genre state city zip critic_rating "
    "mpaa_rating distanceconstraints video_format theater_chain price actor description other "
    "numberofkids",
}
BASIC = ("moviename", "starttime", "city", "date", "theater", "numberofpeople")


def load(variant: str, data_dir: str | os.PathLike[str] | None = None) -> Domain:
    """Load the movie domain with ``"ddq"``'s or ``"tcbot"``'s actions."""
    folder = fetch() if data_dir is None else Path(data_dir).expanduser()
    if missing := [name for name in SHA256 if not (folder / name).is_file()]:
        raise FileNotFoundError(f"{folder} is not a TC-Bot data folder: it lacks {missing}")
    if tuple((folder / INTENTS_FILE).read_text("latin-1").split()) != INTENTS:
        raise ValueError(f"{folder / INTENTS_FILE} must list these intents, in order: {INTENTS}")
    try:
        return _read_domain(folder, ask=VARIANTS[variant].split())
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"The files in {folder} are not shaped as TC-Bot's: {error!r}") from error


def _read_domain(folder: Path, ask: list[str]) -> Domain:
    values = read_pickle(folder / VALUES_FILE)
    domain = Domain(
        name="TC-Bot's movies",
        rows=[row for _, row in sorted(read_pickle(folder / ROWS_FILE).items())],
        ask=ask,
        answer=[slot for slot in ask if slot != "numberofpeople"],
        goals=[
            Goal(goal["inform_slots"], goal["request_slots"])
            for goal in read_pickle(folder / GOALS_FILE)
        ],
        basic=BASIC,
        lead="moviename",
        details={"numberofpeople": values["numberofpeople"]},
        slots=(folder / SLOTS_FILE).read_text("latin-1").split(),
        verbatim=True,
    )
    domain.values.update({slot: tuple(values[slot]) for slot in domain.slots if slot in values})
    return domain


def fetch() -> Path:
    """Return the cache's ``tc-bot`` folder, after downloading any missing or damaged file."""
    advice = ", or pass data_dir= with a TC-Bot or DDQ data folder"
    return downloads.fetch("TC-Bot's data", "tc-bot", BASE_URL, SHA256, advice)


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it names the global {module}.{name}, which could run code")


def read_pickle(path: Path) -> Any:
    """Read a pickle of plain containers. One in Python 2's text form may have any line ends."""
    data = path.read_bytes()
    if not data.startswith(pickle.PROTO):
        data = data.replace(b"\r\n", b"\n")
    try:
        return _PlainUnpickler(io.BytesIO(data), encoding="latin-1").load()
    except (pickle.UnpicklingError, EOFError, ValueError) as error:
        raise ValueError(f"{path} is refused: {error}") from error
