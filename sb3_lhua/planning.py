"""Dialogs with the simulated user."""

from collections.abc import Callable

import numpy as np

from dialog_gym.acts import Verdict
from dialog_gym.task import Task
from dialog_gym.users.learned import UserModel, draw_replies
from sb3_lhua.episodes import Episode, Recorder

# From observations and their masks to actions, and whether each was a random one.
Actor = Callable[[np.ndarray, np.ndarray | None], tuple[np.ndarray, np.ndarray]]


def simulate(
    task: Task,
    user_model: UserModel,
    actor: Actor,
    n_dialogs: int,
    rng: np.random.Generator,
    use_masks: bool = False,
) -> list[Episode]:
    """Hold dialogs on sampled goals, all stepped together so that each network runs once a turn."""
    recorders = [Recorder(task, task.draw_goal(rng), use_masks) for _ in range(n_dialogs)]
    live = recorders
    while live:
        dialogs = [recorder.dialog for recorder in live]
        if dialogs[0].out_of_turns:
            for recorder in live:
                recorder.hear(Verdict.FAILURE)
            break
        for recorder, reply in zip(live, draw_replies(user_model, dialogs, rng), strict=True):
            recorder.hear(reply)
        if live := [recorder for recorder in live if not recorder.dialog.is_over]:
            _act(live, actor, use_masks)
    return [recorder.episode() for recorder in recorders]


def _act(recorders: list[Recorder], actor: Actor, use_masks: bool) -> None:
    observations = np.array([recorder.observations[-1] for recorder in recorders])
    masks = np.array([recorder.masks[-1] for recorder in recorders]) if use_masks else None
    actions, explored = actor(observations, masks)
    for recorder, action, flag in zip(recorders, actions.tolist(), explored.tolist(), strict=True):
        recorder.note_action(action, flag)
        recorder.dialog.say(action)
