"""The Gymnasium face of the engine: the environment, its wrappers and its ids."""
