"""The gradient steps that improve the Q-network."""

from typing import TYPE_CHECKING

import torch as th
from stable_baselines3.common.utils import polyak_update
from torch.nn import functional

from sb3_lhua.replay.buffers import Transitions

if TYPE_CHECKING:
    from sb3_lhua.algorithms.base import DialogDQN

# Sampling and targets are done for about this many transitions at once, which fit in the cache.
TRANSITIONS_AT_ONCE = 1024
LOSSES = {"squared": functional.mse_loss, "huber": functional.smooth_l1_loss}


@th.no_grad()
def td_targets(model: "DialogDQN", transitions: Transitions[th.Tensor]) -> th.Tensor:
    """Return each transition's reward plus the discounted value of the best next action."""
    values = model.q_net_target(transitions.next_observations)
    ranks = model.q_net(transitions.next_observations) if model.settings.double_q else values
    if model.settings.use_masks:
        ranks = ranks.masked_fill(~transitions.next_masks, -th.inf)
    best = values.gather(1, ranks.argmax(1, keepdim=True)).squeeze(1)
    targets = transitions.rewards + transitions.discounts * best
    if penalty := getattr(model.q_net, "useless_penalty", 0):
        # Otherwise training would undo the penalty of each useless action that is ever taken.
        is_useless = model.q_net.uselessness(transitions.observations)
        targets -= penalty * is_useless.gather(1, transitions.actions[:, None]).squeeze(1)
    return targets


def train_q_network(model: "DialogDQN", gradient_steps: int, batch_size: int) -> float:
    """Take DQN's gradient steps, and return the mean squared TD error."""
    buffer, optimizer = model.replay_buffer, model.policy.optimizer
    parameters = list(model.q_net.parameters())
    at_once = max(1, TRANSITIONS_AT_ONCE // batch_size)
    squared_error = 0.0
    for done in range(0, gradient_steps, at_once):
        indices, weights = buffer.draw(min(at_once, gradient_steps - done) * batch_size)
        sample = buffer.take(indices)
        targets = td_targets(model, sample)
        errors = th.empty_like(targets)
        for start in range(0, len(indices), batch_size):
            batch = slice(start, start + batch_size)
            q_values = model.q_net(sample.observations[batch])
            chosen = q_values.gather(1, sample.actions[batch, None]).squeeze(1)
            losses = LOSSES[model.settings.loss](chosen, targets[batch], reduction="none")
            optimizer.zero_grad()
            (losses @ weights[batch] / batch_size).backward()
            th.nn.utils.clip_grad_norm_(parameters, model.max_grad_norm, foreach=True)
            optimizer.step()
            errors[batch] = chosen.detach() - targets[batch]
        buffer.update_priorities(indices, errors.cpu().numpy())
        squared_error += float(errors @ errors)
    return squared_error / (gradient_steps * batch_size)


def sync_target(model: "DialogDQN") -> None:
    """Move the target network's weights a share ``tau`` of the way to the Q-network's."""
    polyak_update(model.q_net.parameters(), model.q_net_target.parameters(), model.tau)
    for statistic, target in zip(model.q_net.buffers(), model.q_net_target.buffers(), strict=True):
        target.copy_(statistic)
