"""Who is calling. A visitor is a signed token, sent as a cookie or as an API key; a password only admits."""

import hashlib
import hmac
import secrets
from typing import Any

from itsdangerous import BadSignature, Signer

from backend.studio import LOCAL


def owner_of(request: Any) -> str:
    """Takes Starlette's request or Gradio's."""
    return str(getattr(request, "request", request).scope["quartet.owner"])


def is_command(request: Any) -> bool:
    return bool(getattr(request, "request", request).scope.get("quartet.command"))


class Visitors:
    def __init__(self, secret: bytes, login: tuple[str, str] | None, public: bool) -> None:
        self.login = login
        self.are_told_apart = public or login is not None
        # Of the host's commands, which may name any file and model.
        self.command_key = secrets.token_urlsafe()
        self._signer = Signer(secret, salt="visitor", digest_method=hashlib.sha256)
        # A new password ends every admission, but a visitor who gives it is who they were before.
        self._admission = hmac.new(secret, repr(login).encode(), "sha256").hexdigest()[:16]

    def token(self, owner: str) -> str:
        return self._signer.sign(f"{owner}.{self._admission}").decode()

    def read(self, token: str) -> tuple[str | None, bool]:
        """Whose token it is, and whether it admits."""
        if not self.are_told_apart:
            return LOCAL, True
        try:
            owner, _, admission = self._signer.unsign(token).decode().partition(".")
        except BadSignature:
            return None, False
        return owner, self.login is None or admission == self._admission

    def admits(self, user: str, password: str) -> bool:
        return self.login is not None and hmac.compare_digest(
            repr((user, password)).encode(), repr(self.login).encode()
        )

    def newcomer(self) -> str:
        return secrets.token_hex(12)
