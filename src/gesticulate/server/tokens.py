"""Tokens that expire, so that no page need hold the server's own. They are plain JWTs."""

import os
import time

from gesticulate.errors import GesticulateError, needs_extra
from gesticulate.server import TOKEN_VARIABLE

SHORTEST_SECRET = 32
"""Characters. Whoever holds an expiring token could guess a shorter one from it, offline."""
_ALGORITHM = "HS256"


def expiring_token(seconds: float = 600, *, token: str | None = None) -> str:
    """One that a server with this `token`, or else GESTICULATE_TOKEN, takes for so long."""
    with needs_extra("live"):
        import jwt
    secret = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    if len(secret) < SHORTEST_SECRET:
        raise GesticulateError(f"the server's token must have {SHORTEST_SECRET} characters or more")
    return jwt.encode(
        {"exp": round(time.time() + seconds)}, jwt.Key.load(secret, _ALGORITHM), _ALGORITHM
    )


def is_current(given: str, secret: str) -> bool:
    """Whether `given` was made from `secret`, and has a time to expire that is yet to come."""
    import jwt

    if len(secret) < SHORTEST_SECRET:
        return False
    try:
        key = jwt.Key.load(secret, _ALGORITHM)
        jwt.decode(given, key, [_ALGORITHM], options={"require": ["exp"], "verify_aud": False})
    except jwt.PyJWTError:
        return False
    return True
