"""What every test gets: the shared data, one torch thread, and no network but loopback."""

import ipaddress
import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Set before torch loads, and inherited by subprocesses.
os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
os.environ["MPLBACKEND"] = "Agg"
if SHARED.is_dir():
    os.environ["DIALOG_GYM_DATA"] = str(SHARED / "data")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data and recordings that lies beside the checkout."""
    if not SHARED.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs the third-party data and recordings in {SHARED}")
    return SHARED


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def loopback_only(connect):
    """Wrap a socket's ``connect`` so that it fails the test before it leaves the machine."""

    def guarded(sock, address):
        is_internet = sock.family in (socket.AF_INET, socket.AF_INET6)
        if is_internet and sock.type == socket.SOCK_STREAM and not is_loopback(address[0]):
            pytest.fail(f"Tests may connect to loopback only, not to {address}")
        return connect(sock, address)

    return guarded


@pytest.fixture(scope="session", autouse=True)
def network_guard():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("connect", "connect_ex"):
            patch.setattr(socket.socket, name, loopback_only(getattr(socket.socket, name)))
        yield loopback_only
