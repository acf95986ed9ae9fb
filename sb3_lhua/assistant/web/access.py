"""Who may use the server, and how other sites are kept from driving it."""

import ipaddress
import re
import secrets
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Self
from urllib.parse import urlsplit

from starlette.requests import Request

from sb3_lhua.assistant.web.desk import Refusal

TOKEN = re.compile(r"[\w-]{16,}", re.ASCII)
#: Sent with every response. The page runs only our own scripts, and no other site can frame it.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def new_token() -> str:
    return secrets.token_urlsafe(18)


def is_loopback(host: str | None) -> bool:
    """Return whether a name or an address can only mean this machine."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """The secrets in a server's two links.

    :param token: What visitors need. Without one, the server answers this machine only.
    :param owner_token: What the owner's page needs. It always has one, because it names the
        models and shows what other people typed.
    """

    token: str | None = None
    owner_token: str = field(default_factory=new_token)

    def __post_init__(self) -> None:
        if self.token is not None and not TOKEN.fullmatch(self.token):
            raise ValueError("A token needs at least 16 characters: letters, digits, - and _")

    @classmethod
    def for_address(cls, address: str, token: str | None = None) -> Self:
        """Return the access for a server that listens on an address. Only loopback is open."""
        return cls(new_token() if token is None and not is_loopback(address) else token)

    def check_visitor(self, request: Request) -> None:
        """Refuse a request that doesn't come from a visitor with the right link."""
        if self.token:
            _check_token(request, self.token)
        elif not is_loopback(_hostname(request.headers.get("host", ""))):
            # Another site can point its own name at 127.0.0.1, but it can't hide that name.
            reason = "This server answers as localhost only. Start it with --token for a proxy."
            raise Refusal(HTTPStatus.FORBIDDEN, reason)
        if request.method == "POST":
            _check_same_site(request)

    def check_owner(self, request: Request) -> None:
        """Refuse a request that doesn't come from the owner's link."""
        _check_token(request, self.owner_token)


def _check_token(request: Request, token: str) -> None:
    given = request.headers.get("authorization", "").removeprefix("Bearer ")
    # A proxy that asks for a password uses the same header, so the link's token comes first.
    given = request.query_params.get("token", given)
    if not secrets.compare_digest(given.encode(), token.encode()):
        reason = "This link's token is missing or out of date. Ask for the whole, current link."
        raise Refusal(HTTPStatus.FORBIDDEN, reason)


def _check_same_site(request: Request) -> None:
    """Refuse what a browser sends on behalf of another site's page."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_own = site == "same-origin"
    else:
        # Browsers leave out that header over plain HTTP, and programs send neither.
        origin = headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == headers.get("host")
    if not is_own:
        raise Refusal(HTTPStatus.FORBIDDEN, "Requests from other sites are refused.")
    # A browser won't send this type to another site without its consent, which we never give.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        reason = "Send JSON, with the header Content-Type: application/json."
        raise Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, reason)


def _hostname(host_header: str) -> str | None:
    try:
        return urlsplit(f"//{host_header}").hostname
    except ValueError:
        return None
