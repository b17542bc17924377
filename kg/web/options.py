"""How a server is set up. Light to import, since `kg --help` shows the defaults."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    host: str = "127.0.0.1"
    port: int = 8000
    allowed_hosts: tuple[str, ...] = ()
    cors_origins: tuple[str, ...] = ()
    token: str | None = None
    read_only: bool = False
    reviewer: str | None = None
    paper_folders: tuple[Path, ...] = ()
    uploads: Path | None = None
    max_upload_megabytes: int = 100
    query_seconds: float = 30

    @property
    def is_private(self) -> bool:
        """Whether only this machine is meant to reach the server."""
        try:
            is_loopback = self.host == "localhost" or ip_address(self.host).is_loopback
        except ValueError:
            return False
        return is_loopback and not self.allowed_hosts
