"""Listening on a port, and the links that lead there."""

import gc
import socket

import uvicorn
from starlette.applications import Starlette

from sb3_lhua.assistant.web.access import Access

# People pause between messages, and a kept connection saves them a handshake.
KEEP_ALIVE_SECONDS = 60
SECONDS_TO_FINISH = 5


def listen(host: str, port: int) -> socket.socket:
    """Open the server's socket. Port 0 takes any free port."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise OSError(
            f"Can't listen on {host}, port {port}: {error.strerror}. "
            "Choose another with --port or --host."
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def links(address: str, port: int, access: Access) -> tuple[str, str]:
    """Return the visitors' link and the owner's link, for a server that listens on an address."""
    if address in ("0.0.0.0", "::"):
        address = socket.gethostname()
    root = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
    for_visitors = f"{root}?token={access.token}" if access.token else root
    return for_visitors, f"{root}owner?token={access.owner_token}"


def make_server(app: Starlette) -> uvicorn.Server:
    """Return a server for an application. Its ``run`` takes a list of sockets."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        # A line for each request would put the token and the conversations' ids in the terminal.
        access_log=False,
        server_header=False,
        proxy_headers=False,
        # Unlike httptools, which uvicorn would prefer, h11 limits the size of the headers.
        http="h11",
        ws="none",
        lifespan="on",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)


def run(app: Starlette, listener: socket.socket) -> None:
    """Serve until the process is interrupted."""
    # A full collection walks all of torch and the table, and would stall every reply meanwhile.
    gc.collect()
    gc.freeze()
    try:
        make_server(app).run([listener])
    finally:
        gc.unfreeze()
