"""Addresses as people write them, in one spelling and with their secrets split off."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from mva_runtime.drafting import judge
from studio.connections.sealing import Secrets
from studio.errors import Invalid

LONGEST = 2000
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "mysql": "mysql+pymysql",
    "mariadb": "mysql+pymysql",
}
MASK = "***"
_TOKEN = re.compile(r"(?=[^/]*\d)(?=[^/]*[A-Za-z])[^/]{20,}")
_TOKEN_IN_PATH = re.compile(f"(?<=/){_TOKEN.pattern}")
_SECRET_PARAMETER = re.compile(r"pass|pwd|secret|token|key$|^auth|^sig|credential|^code$", re.IGNORECASE)

# No message here repeats the address, because it may hold a password.
_NOT_SQL = "Give a SQLite file's path, or an address that starts with postgresql:// or mysql://."
_NOT_WEB = "Give an address that starts with https:// or http://, such as https://api.example.com/v1."


def split_sql(address: str) -> tuple[str, Secrets]:
    if "://" not in address:
        if re.search(r"\bpassword\s*=|:.*@", address, re.IGNORECASE):
            raise Invalid.at("address", _NOT_SQL)
        return _sqlite(address), Secrets()
    if address.startswith("file:"):
        return _sqlite(address), Secrets()
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise Invalid.at("address", _NOT_SQL) from None
    if url.get_backend_name() == "sqlite":
        return _sqlite(url.database or ""), Secrets()
    if url.get_backend_name() not in _DRIVERS:
        raise Invalid.at("address", _NOT_SQL)
    if "@" in f"{url.host}{url.database}":
        raise Invalid.at("address", "Write an @ in the password as %40, or give the password separately.")
    pairs = [(name, value) for name, values in url.normalized_query.items() for value in values]
    password = url.password or dict(pairs).get("password", "")
    plain, secret = _parameters(pair for pair in pairs if pair[0] != "password")
    bare = URL.create(_DRIVERS[url.get_backend_name()], url.username, None, url.host, url.port, url.database)
    return bare.update_query_string(plain).render_as_string(), Secrets(password, secret)


def split_web(address: str) -> tuple[str, Secrets]:
    """A user and password in the address come back as the secret, in the form `user:password`."""
    try:
        parts = urlsplit(address)
        valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
        # Otherwise a password with a slash in it would pass for a port and a path.
        valid = valid and not (parts.port and "@" in parts.path + parts.query + parts.fragment)
    except ValueError:
        valid = False
    if not valid or re.search(r"[\s{}]", address):
        raise Invalid.at("address", _NOT_WEB)
    login, _, host = parts.netloc.rpartition("@")
    plain, secret = _parameters(parse_qsl(parts.query, keep_blank_values=True), may_be_tokens=True)
    path, tokens = _TOKEN_IN_PATH.subn(MASK, parts.path)
    bare = parts._replace(netloc=host.lower(), path=path, query=plain, fragment="").geturl()
    login = login and unquote(login if ":" in login else f"{login}:")
    return bare, Secrets(login, secret, parts.path if tokens else "")


def joined(address: str, secrets: Secrets) -> str:
    """The address with its secret path and parameters back in it."""
    if secrets.path:
        address = urlsplit(address)._replace(path=secrets.path).geturl()
    return f"{address}{'&' if '?' in address else '?'}{secrets.query}" if secrets.query else address


def sqlite_file(address: str) -> Path | None:
    """The file behind an address that `split_sql` gave."""
    return Path(make_url(address).database or "") if address.startswith("sqlite:") else None


def _sqlite(path: str) -> str:
    if path.startswith("file:"):
        path = unquote(urlsplit(path).path)
    try:
        resolved = Path(path).expanduser().resolve()
    except (OSError, RuntimeError, ValueError):
        raise Invalid.at("address", _NOT_SQL) from None
    return URL.create("sqlite", database=str(resolved)).render_as_string()


def _parameters(pairs: Iterable[tuple[str, str]], *, may_be_tokens: bool = False) -> tuple[str, str]:
    """Two query strings: what may be shown, and what may not."""
    plain: list[tuple[str, str]] = []
    secret: list[tuple[str, str]] = []
    for name, value in pairs:
        is_secret = _SECRET_PARAMETER.search(name) or judge(name, [value])
        (secret if is_secret or (may_be_tokens and _TOKEN.fullmatch(value)) else plain).append((name, value))
    return urlencode(plain), urlencode(secret)
