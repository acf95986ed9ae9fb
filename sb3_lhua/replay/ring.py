"""A table of fixed capacity that forgets its oldest rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np


class Ring:
    """Named columns of equal length, whose shapes and types are those of the first rows added."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.columns: dict[str, np.ndarray] = {}
        self.added = 0

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name][: len(self)]

    def extend(self, rows: Mapping[str, np.ndarray]) -> None:
        count = len(next(iter(rows.values())))
        kept = min(count, self.capacity)
        indices = np.arange(self.added + count - kept, self.added + count) % self.capacity
        for name, values in rows.items():
            if name not in self.columns:
                self.columns[name] = np.zeros((self.capacity, *values.shape[1:]), values.dtype)
            self.columns[name][indices] = values[count - kept :]
        self.added += count

    def take(self, indices: np.ndarray) -> dict[str, np.ndarray]:
        return {name: column.take(indices, axis=0) for name, column in self.columns.items()}

    def newest(self, count: int | None = None) -> dict[str, np.ndarray]:
        """Return the latest rows, or all of them, oldest first."""
        return self.take(
            np.arange(self.added - len(self), self.added)[-(count or 0) :] % self.capacity
        )

    def state_dict(self) -> dict[str, Any]:
        return {"added": self.added, "rows": {name: self[name] for name in self.columns}}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        rows, added = state["rows"], state["added"]
        count = len(next(iter(rows.values()), ()))
        # At the same capacity each row returns to its index, so that sampling goes on exactly.
        self.columns, self.added = {}, added - count if count == self.capacity else 0
        if count:
            self.extend({name: np.roll(rows[name], -(added % count), axis=0) for name in rows})
