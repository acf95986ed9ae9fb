"""The guard that keeps tests off the network, tried on mocks so that nothing is sent."""

import socket
import subprocess
import sys
from unittest.mock import Mock

import pytest

from tests.offline.sitecustomize import NetworkUse, guard_connect, guard_lookup

SOCKET = Mock(family=socket.AF_INET)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_is_let_through(host):
    call = Mock()
    guard_lookup(call)(host, 80)
    guard_connect(call)(SOCKET, (host, 80))
    assert call.call_count == 2


@pytest.mark.parametrize("host", ["192.0.2.1", "example.invalid"])
def test_any_other_host_is_stopped(host):
    call = Mock()
    with pytest.raises(NetworkUse, match=host):
        guard_lookup(call)(host, 80)
    with pytest.raises(NetworkUse, match=host):
        guard_connect(call)(SOCKET, (host, 80))
    call.assert_not_called()


def test_the_guard_is_on_here_and_in_subprocesses():
    program = "import socket; print(socket.socket.connect.__name__)"
    assert socket.socket.connect.__name__ == "guarded"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "guarded\n"
