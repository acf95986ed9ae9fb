"""Keeps a process off the network. Python runs this at start if its folder is on PYTHONPATH."""

import ipaddress
import socket


class NetworkUse(BaseException):
    """Not an ``Exception``, so that no library takes it for an outage and carries on."""


def check(host):
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = host in (None, "localhost")
    if not is_loopback:
        raise NetworkUse(f"Tests may reach loopback only, not {host}")


def guard_connect(connect):
    def guarded(sock, address):
        if sock.family in (socket.AF_INET, socket.AF_INET6):
            check(address[0])
        return connect(sock, address)

    return guarded


def guard_lookup(getaddrinfo):
    def guarded(host, *args, **kwargs):
        check(host)
        return getaddrinfo(host, *args, **kwargs)

    return guarded


socket.socket.connect = guard_connect(socket.socket.connect)
socket.socket.connect_ex = guard_connect(socket.socket.connect_ex)
socket.getaddrinfo = guard_lookup(socket.getaddrinfo)
