import httpx
import jwt
import pytest
from served import serving

from gesticulate import GesticulateError
from gesticulate.server.tokens import expiring_token

SECRET = "a" * 32


def test_a_token_that_was_made_from_the_servers_is_taken_until_it_expires():
    tokens = {
        SECRET: 200,
        expiring_token(600, token=SECRET): 200,
        expiring_token(-5, token=SECRET): 401,
        expiring_token(600, token="b" * 32): 401,
        jwt.encode({"sub": "never expires"}, jwt.Key.load(SECRET, "HS256"), "HS256"): 401,
        jwt.encode({"exp": 2**33}, None, "none"): 401,
    }
    with serving("--token", SECRET) as server:
        for token, status in tokens.items():
            headers = {"Authorization": f"Bearer {token}"}
            assert httpx.get(f"{server.url}/v1/info", headers=headers).status_code == status


def test_none_is_made_from_a_token_that_could_be_guessed():
    with pytest.raises(GesticulateError, match="32 characters"):
        expiring_token(token="open-sesame")
