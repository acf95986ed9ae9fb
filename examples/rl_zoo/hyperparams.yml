# An entry for each id, or "default". The Zoo reads n_timesteps, n_envs and env_kwargs itself,
# and passes every other key to the algorithm.
default:
  policy: MlpPolicy
  n_timesteps: 1000  # real turns: about 100 dialogs

# How to set things. These values are not tuned.
MovieBookingSlots-v0:
  policy: MlpPolicy
  n_timesteps: 1500
  learning_rate: lin_0.001
  policy_kwargs: "dict(net_arch=[128])"
  env_kwargs:
    slot_error_rate: 0.05
