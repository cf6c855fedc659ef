"""A WSGI application that waits 5 ms, as for a database, and then hashes 256 KiB."""

import hashlib
import time
from collections.abc import Callable, Iterable

PAGE: bytes = bytes(256 * 1024)


def app(environ: dict[str, object], start_response: Callable[[str, list[tuple[str, str]]], object]) -> Iterable[bytes]:
    time.sleep(0.005)
    body = hashlib.sha256(PAGE).hexdigest().encode()
    start_response("200 OK", [("Content-Length", str(len(body)))])
    return [body]
