"""The user model's prior: what people say has to do with their goals.

These log-odds are added to the network's, which start at zero. They decide the forecast only
where no real turn has said otherwise.
"""

import numpy as np
import torch as th

from dialog_gym.dialogs.progress import Shortfalls
from dialog_gym.users import situations as flag
from dialog_gym.users.learned import FORMS
from dialog_gym.users.situations import MOVES, N_SLOT_FLAGS

WEAK, STRONG = 3.0, 6.0


def _slot_table() -> np.ndarray:
    """Return, for each slot code, the log-odds that the slot is told, asked for and misheard."""
    codes = np.arange(1 << N_SLOT_FLAGS)

    def has(flags: int) -> np.ndarray:
        return codes & flags > 0

    is_subject, is_wanted = has(flag.ACTED_ON), has(flag.UNANSWERED)
    told = WEAK * has(flag.CONSTRAINT) + WEAK * has(flag.UNSAID | flag.WRONG)
    told = told + STRONG * (is_subject & ~has(flag.REQUEST))
    asked = STRONG * is_wanted + WEAK * (is_subject & is_wanted) + WEAK * has(flag.IS_TICKET)
    return np.column_stack([told, asked, WEAK + 0 * codes]).astype(np.float32) - STRONG


_SLOT_TABLE = _slot_table()


def slot_prior(codes: np.ndarray) -> th.Tensor:
    """Return the log-odds that each slot is told, asked for and misheard."""
    return th.from_numpy(_SLOT_TABLE.take(codes, axis=0))


def form_prior(subject_codes: np.ndarray, moves: np.ndarray, shortfalls: np.ndarray) -> th.Tensor:
    """Return the log-odds of each form of reply.

    A wrong booking tends to be denied, and a right one not. A wrong value tends to be corrected.
    A right one that is read back tends to be confirmed. A question tends to be answered, but a user
    who is asked what it wants to know itself tends to ask back.
    """
    is_booking = moves == MOVES.index("booking")
    is_wrong = shortfalls[:, Shortfalls._fields.index("constraint_missed")] > 0
    is_corrected, is_wanted = (subject_codes & bit > 0 for bit in (flag.WRONG, flag.UNANSWERED))
    cues = [
        is_booking & is_wrong,
        is_booking & ~is_wrong,
        is_corrected | (moves == MOVES.index("request")) & ~is_wanted,
        is_wanted,
        (moves == MOVES.index("confirm_question")) & ~is_corrected,
    ]
    return th.from_numpy(np.array(cues, np.float32).T @ _FORMS_BY_CUE)


_FORMS_BY_CUE = np.array(
    [
        [STRONG * (intent == "deny") for intent, *_ in FORMS],
        [-STRONG * (intent == "deny") for intent, *_ in FORMS],
        [STRONG * (form == ("inform", 1, 0)) for form in FORMS],
        [STRONG * (form == ("request", 0, 1)) for form in FORMS],
        [STRONG * (form == ("confirm_answer", 0, 0)) for form in FORMS],
    ],
    np.float32,
)
