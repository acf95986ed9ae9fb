"""What every test gets: the shared data, one torch thread, and no network but loopback."""

import gc
import multiprocessing
import os
from functools import partial
from pathlib import Path

import gymnasium as gym
import pytest
from hypothesis import settings

import tests.offline.sitecustomize  # noqa: F401  (guards this process)
from dialog_gym import ENV_IDS
from dialog_gym.domains.files import tcbot

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

# Set before torch loads, and inherited by subprocesses.
os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "Agg"
os.environ["COLUMNS"] = "100"  # so that output wraps alike in any terminal
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT / "tests" / "offline"), str(ROOT)])
if SHARED.is_dir():
    os.environ["DIALOG_GYM_DATA"] = str(SHARED / "data")

# These take seconds to import, so processes that come from the fork server find them loaded.
# Our own packages are not among them, and are imported afresh.
multiprocessing.set_forkserver_preload(["stable_baselines3", "torch._dynamo", "matplotlib.pyplot"])

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Otherwise every full collection would walk through all that torch and the tests have loaded.
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data and recordings that lies beside the checkout."""
    if not SHARED.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs the third-party data and recordings in {SHARED}")
    return SHARED


@pytest.fixture(params=ENV_IDS)
def make_env(request):
    """``gym.make`` for each registered id in turn."""
    env_id = request.param
    domain = ENV_IDS[env_id].get("domain")
    if domain in tcbot.VARIANTS:
        request.getfixturevalue("shared")
    own_domain = {} if domain else {"domain": str(ROOT / "examples" / "clinic" / "domain.toml")}
    return partial(gym.make, env_id, **own_domain)
