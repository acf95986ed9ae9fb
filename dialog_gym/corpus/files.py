"""Corpus files in DDQ's JSON format, and the download of DDQ's own."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, INTENTS, Act
from dialog_gym.common.formats import validated
from dialog_gym.corpus.turns import CorpusDialog
from dialog_gym.domains.files import downloads

DDQ_URL = (
    "https://raw.githubusercontent.com/MiuLab/DDQ/"
    "f65611c2358581bb72be61b5b389b1e3c046b73d/src/deep_dialog/data/"
)
DDQ_FILE = "human_huamn_data_framed.json"
DDQ_SHA256 = "72c76ddf6f5bb8ee434ded467f26578b70d2bc486e8cb54abdd5cd7864526ff1"
# DDQ's file holds the words of a greeting or a goodbye as if they were a slot's value.
NOT_SLOTS = ("", "greeting", "closing")
# This is over 50,000 dialogs.
MAX_CORPUS_BYTES = 128 * 2**20

_Intent = Annotated[Literal[INTENTS], BeforeValidator(lambda name: str(name).strip())]  # type: ignore[valid-type]
_Slot = Annotated[list[str], Field(min_length=1)]


class _Turn(BaseModel, coerce_numbers_to_str=True):
    actor: Literal["user", "agent"]
    message: list[tuple[_Intent, list[_Slot]]]

    def acts(self) -> Iterator[Act]:
        for intent, slots in self.message:
            informs, requests, offers = {}, [], {}
            for slot, *values in slots:
                if slot == BOOKING:
                    informs[slot] = AVAILABLE
                elif slot in NOT_SLOTS:
                    continue
                elif not values:
                    if intent in ("request", "multiple_choice"):
                        requests.append(slot)
                elif self.actor == "agent" and values[0].startswith("{"):
                    offers[slot] = tuple(values[0].strip("{}").split("#"))
                else:
                    informs[slot] = DONTCARE if values[0].lower() == "any" else values[0]
            yield Act(intent, informs, tuple(requests))
            yield from (Act("multiple_choice", {}, (slot,), offers[slot]) for slot in offers)


def read_corpus(path: str | os.PathLike[str]) -> list[CorpusDialog]:
    """Read a JSON file in the format of DDQ's dialogs between people.

    The file maps each dialog's name to its turns, and the turns map a number to an ``actor``
    (``"user"`` or ``"agent"``) and a ``message``. A message is a list of ``[intent, slots]``. A
    slot is ``[name]`` if it is asked for, or else ``[name, value]``. The agent offers several
    values as ``"{a#b}"``, and books with the slot ``taskcomplete``.
    """
    path = Path(path).expanduser()
    if path.stat().st_size > MAX_CORPUS_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_CORPUS_BYTES // 2**20} MB for a corpus")
    try:
        data = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(data, dict) or not all(isinstance(turns, dict) for turns in data.values()):
        raise ValueError(f"{path} must map each dialog's name to its turns, by their numbers")
    dialogs: list[CorpusDialog] = []
    for name, numbered in data.items():
        try:
            turns = [validated(_Turn, numbered[number]) for number in sorted(numbered, key=int)]
        except ValueError as error:
            raise ValueError(f"{path}, dialog {name!r}: {error}") from None
        dialogs.append([(turn.actor, act) for turn in turns for act in turn.acts()])
    return dialogs


def fetch_ddq_corpus() -> Path:
    """Return the path of DDQ's corpus in the cache's ``ddq`` folder, downloading it if needed."""
    return downloads.fetch("DDQ's corpus", "ddq", DDQ_URL, {DDQ_FILE: DDQ_SHA256}) / DDQ_FILE
