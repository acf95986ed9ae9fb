"""The largest domain that loads."""

MAX_ROWS = 500_000
MAX_CELLS = 10_000_000
MAX_COLUMNS = 1_000
MAX_SLOTS = 100
MAX_GOALS = 100_000
MAX_TABLE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_TOML_BYTES = 1_000_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"there are more than {limit:,} {what}, which is the limit")


def check_table_size(rows: int, columns: int) -> None:
    check_limit(rows, MAX_ROWS, "rows")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")
