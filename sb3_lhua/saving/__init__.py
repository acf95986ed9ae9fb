"""The files that hold a model or a replay buffer."""
