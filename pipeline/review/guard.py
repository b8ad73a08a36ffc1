"""Keeps out everyone but the person who started the server, and every page but its own.

The token is the first part of every path. A cookie would go to every other port of this machine too.
"""

import secrets

from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

HOST = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guards(token: str) -> list[Middleware]:
    async def check(request: Request, call_next: RequestResponseEndpoint) -> Response:
        given = request.scope["path"].lstrip("/").partition("/")[0]
        if not secrets.compare_digest(given.encode(), token.encode()):
            return PlainTextResponse("Open the whole address that `pipeline review` printed.", 403)
        # A browser names the origin of every request that could change something.
        own = f"http://{request.headers['host']}"
        if request.headers.get("origin", own if request.method in ("GET", "HEAD") else None) != own:
            return PlainTextResponse("Only the review's own pages may ask this.", 403)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    return [
        # On any port, so that an SSH tunnel may end on another.
        Middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"], www_redirect=False),
        Middleware(BaseHTTPMiddleware, dispatch=check),
    ]
