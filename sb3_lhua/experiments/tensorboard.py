"""A run's log for TensorBoard."""

import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat
from stable_baselines3.common.utils import configure_logger

COLUMNS = ("success", "mean_return", "mean_turns", "failed_dialogs")


def check_installed() -> None:
    if find_spec("tensorboard") is None:
        raise ValueError("tensorboard_log needs TensorBoard: pip install 'sb3-lhua[tensorboard]'")


class TensorBoardLog:
    """A TensorBoard run that is named after a curve's label and a seed.

    :param resumes: Whether to add to the latest run of that name, rather than begin a new one
    :ivar logger: The logger to give the model, whose own figures are plotted against real turns
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        label: str,
        seed: int,
        verbose: int = 0,
        resumes: bool = False,
    ) -> None:
        check_installed()
        name = re.sub(r"[^\w=.,()-]+", "-", f"{label} seed {seed}")
        self.logger = configure_logger(verbose, os.fspath(folder), name, not resumes)
        writers = [
            it for it in self.logger.output_formats if isinstance(it, TensorBoardOutputFormat)
        ]
        self._by_real_dialogs = Logger(None, [*writers])

    def add(self, point: Mapping[str, Any]) -> None:
        """Log an evaluation under ``eval/``, with the number of real dialogs as its step."""
        for column in COLUMNS:
            if point[column] is not None:
                self._by_real_dialogs.record(f"eval/{column}", point[column])
        self._by_real_dialogs.dump(point["real_dialogs"])

    def close(self) -> None:
        self._by_real_dialogs.close()
