"""The user network without its prior, for ablation.toml."""

from sb3_lhua.user_model.networks import HabitNetwork


class WithoutRelevance(HabitNetwork):
    relevance = 0.0
