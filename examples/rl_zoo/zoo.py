"""RL Zoo's `train` and `enjoy`, with our algorithms added. It takes all of the Zoo's flags.

python examples/rl_zoo/zoo.py train --algo lhua --env MovieBooking-v0
python examples/rl_zoo/zoo.py enjoy --algo lhua --env MovieBooking-v0 --no-render
"""

import sys
from pathlib import Path

import rl_zoo3
from rl_zoo3.enjoy import enjoy
from rl_zoo3.train import train

from sb3_lhua.algorithms import ALGORITHMS

# Each command's default flags. `enjoy` is pointed at the folder that `train` writes to: in its
# own default folder, it would try to download a missing model.
COMMANDS = {
    "train": (train, ["--conf-file", str(Path(__file__).with_name("hyperparams.yml"))]),
    "enjoy": (enjoy, ["--folder", "logs"]),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    rl_zoo3.ALGOS.update({name.lower(): algorithm for name, algorithm in ALGORITHMS.items()})
    command, default_flags = COMMANDS[sys.argv[1]]
    sys.argv[1:2] = default_flags
    command()
