"""Train LHUA to book cinema tickets, measure it, save it, and watch one dialog."""

import gymnasium as gym

from sb3_lhua import LHUA
from sb3_lhua.experiments import Evaluator, greedy

model = LHUA("MlpPolicy", gym.make("MovieBooking-v0"), seed=0).learn(progress_bar=True)
model.save("agent")

env = gym.make("MovieBooking-v0", render_mode="ansi")
result = Evaluator(env).evaluate(greedy(model), dialogs=256)
print(f"Success after {model.real_dialogs} real dialogs: {result.success:.2f}\n")

agent = LHUA.load("agent")
observation, info = env.reset(seed=1)
terminated = False
while not terminated:
    action, _ = agent.predict(observation, deterministic=True)
    observation, reward, terminated, truncated, info = env.step(action)
print(env.render())
