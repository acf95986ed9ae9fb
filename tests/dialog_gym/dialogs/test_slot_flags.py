import numpy as np

from dialog_gym.acts import NOMATCH
from dialog_gym.dialogs.tracker import SLOT_FLAGS


def test_the_flags_follow_the_tracker(make_env):
    env, rng = (
        make_env(slot_error_rate=0.3, slot_error_mode="mixed").unwrapped,
        np.random.default_rng(0),
    )
    for seed in range(10):
        env.reset(seed=seed)
        tracker = env.dialog.tracker
        while not env.step(rng.choice(np.flatnonzero(env.action_masks())))[2]:
            acts = tracker.user_act, tracker.agent_act
            expected = [
                *(part for act in acts for part in (act.informs, act.requests)),
                *(getattr(tracker, name) for name in SLOT_FLAGS[4:-1]),
                [slot for slot, value in tracker.filled.items() if value == NOMATCH],
            ]
            assert list(tracker.flags) == [
                s in each for each in expected for s in tracker.domain.slots
            ]
