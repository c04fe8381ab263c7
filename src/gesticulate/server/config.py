"""The server's own settings, which no client can change."""

from dataclasses import dataclass, field

from gesticulate.errors import GesticulateError
from gesticulate.files import PathLike


@dataclass(frozen=True)
class ServerConfig:
    """The keywords of `serve`."""

    host: str
    port: int
    model: PathLike | None
    bank: PathLike | None
    token: str = field(repr=False)
    origins: tuple[str, ...]
    max_streams: int
    workers: int
    vmc: str | None
    avatar: PathLike | None

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise GesticulateError(f"the port must be from 0 to 65535, not {self.port}")
        if min(self.max_streams, self.workers) < 1:
            raise GesticulateError("--max-streams and --workers must be 1 or more")
        if not (self.token.isascii() and self.token.isprintable()):
            raise GesticulateError("the token must be printable ASCII, to go in an HTTP header")
        if self.avatar and not self.vmc:
            raise GesticulateError("--avatar is for --vmc; other clients bring their own")
        if self.vmc and self.workers > 1:
            raise GesticulateError("--vmc sends one stream, so it needs --workers 1")
