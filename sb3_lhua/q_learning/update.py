"""The gradient steps that improve the Q-network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch as th
from stable_baselines3.common.utils import polyak_update
from torch.nn import functional

from sb3_lhua.replay.buffers import Transitions
from sb3_lhua.replay.episodes import Episode
from sb3_lhua.torch_utils import minimize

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
        is_useless = model.uselessness(transitions.observations)
        targets -= penalty * is_useless.gather(1, transitions.actions[:, None]).squeeze(1)
    return targets


def clip_gradients(parameters: list[th.nn.Parameter], max_norm: float) -> None:
    """Do what ``clip_grad_norm_`` does, without the checks that take most of its time here."""
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    norm = th.linalg.vector_norm(th.stack(th._foreach_norm(gradients))).item()
    if norm > max_norm:
        th._foreach_mul_(gradients, th.tensor(max_norm / norm))


def train_q_network(model: "DialogDQN", gradient_steps: int, batch_size: int) -> float:
    """Take DQN's gradient steps, and return the mean squared TD error."""
    buffer, optimizer = model.replay_buffer, model.policy.optimizer
    parameters = list(model.q_net.parameters())
    trained = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    loss_function = LOSSES[model.settings.loss]
    at_once = max(1, TRANSITIONS_AT_ONCE // batch_size)
    squared_error = 0.0
    for done in range(0, gradient_steps, at_once):
        indices, weights = buffer.draw(min(at_once, gradient_steps - done) * batch_size)
        sample = buffer.take(indices)
        targets = td_targets(model, sample)
        # On networks this small each call into torch counts, so the inner loop makes few.
        columns = sample.observations, sample.actions[:, None], targets, weights / batch_size
        predictions = []
        batches = zip(*(column.split(batch_size) for column in columns), strict=True)
        for observations, actions, target, weight in batches:
            q_values = model.q_net(observations).gather(1, actions).squeeze(1)
            loss = loss_function(q_values, target, reduction="none").dot(weight)
            for parameter in trained:
                parameter.grad = None
            loss.backward()
            clip_gradients(parameters, model.max_grad_norm)
            optimizer.step()
            predictions.append(q_values.detach())
        errors = th.cat(predictions) - targets
        buffer.update_priorities(indices, errors.cpu().numpy())
        squared_error += float(errors @ errors)
    return squared_error / (gradient_steps * batch_size)


def train_goal_guesser(model: "DialogDQN", episodes: Sequence[Episode]) -> None:
    """Teach the Q-network's guesser the goals of some dialogs, if it has one that isn't frozen."""
    network: Any = model.q_net
    guesser = getattr(network, "guesser", None)
    if guesser is None or not episodes or not model.settings.guess_steps:
        return
    if not any(weight.requires_grad for weight in guesser.parameters()):
        return
    arrays = np.concatenate([each.observations for each in episodes]), guesser.labels(episodes)
    observations, labels = (th.as_tensor(array, device=model.device) for array in arrays)
    for _ in range(model.settings.guess_steps):
        minimize(network.guess_loss(observations, labels), model.policy.optimizer)


def sync_target(model: "DialogDQN") -> None:
    """Move the target network's weights a share ``tau`` of the way to the Q-network's."""
    polyak_update(model.q_net.parameters(), model.q_net_target.parameters(), model.tau)
    for statistic, target in zip(model.q_net.buffers(), model.q_net_target.buffers(), strict=True):
        target.copy_(statistic)
