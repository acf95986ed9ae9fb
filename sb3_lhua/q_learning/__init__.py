"""The Q-network, the policy around it, and the update that trains it."""
