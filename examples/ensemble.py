"""A new method in one file: LHUA that plans with an ensemble of user models.

A single learned user has quirks, and the policy learns to exploit them. Here each member of an
ensemble starts from its own weights and sees the real turns in its own order, so the members
agree only where the data makes them. Each round of planning is shared out among them.

From this folder:

    python ensemble.py
    lhua train --algorithm ensemble:EnsembleLHUA --set members=5
    lhua compare -a ensemble:EnsembleLHUA,LHUA --dialogs 20
"""

import gymnasium as gym
from pydantic import PositiveInt

from sb3_lhua import LHUA
from sb3_lhua.user_model import UserTrainer


class EnsembleLHUA(LHUA):
    class Settings(LHUA.Settings):
        members: PositiveInt = 3

    # save() and load() keep the attributes named here, besides LHUA's own.
    saved = ("other_trainers",)

    def build_components(self):
        super().build_components()
        # LHUA's own user model is the first member.
        self.other_trainers = [
            UserTrainer(self.settings, self.user_slots, self.make_rng(f"member {number}"))
            for number in range(1, self.settings.members)
        ]

    def take_in(self, transcript, episode):
        for trainer in self.other_trainers:
            trainer.add(self.task, transcript)
        super().take_in(transcript, episode)

    def train_user_model(self):
        super().train_user_model()
        for trainer in self.other_trainers:
            trainer.train(1 if self.settings.rounds else self.k)

    def simulate(self, n_dialogs):
        trainers = [self.user_trainer, *self.other_trainers]
        episodes = []
        for number, trainer in enumerate(trainers):
            if share := len(range(number, n_dialogs, len(trainers))):
                episodes += self.planner.simulate(self, trainer.model, share)
        return episodes


if __name__ == "__main__":
    env = gym.make("MovieBookingSlots-v0")
    EnsembleLHUA("MlpPolicy", env, members=4, seed=0).learn(total_dialogs=10).save("ensemble")
    model = EnsembleLHUA.load("ensemble", env)
    print(f"{model.settings.members} members have learned from {model.real_dialogs} dialogs")
