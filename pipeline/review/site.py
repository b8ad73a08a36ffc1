"""The dashboard's files, and the decisions that change them."""

import json
import mimetypes
import os
from threading import Lock
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route

from pipeline.errors import PipelineError
from pipeline.review.desk import Decision, Desk, Receipt
from pipeline.review.guard import guards
from pipeline.storage import Location

# Room for the fingerprints of a whole large run, which is what undoing "accept all" sends.
MAX_BODY_BYTES = 8 * 2**20


def application(desk: Desk, token: str) -> Starlette:
    site = _Site(desk, f"/{token}/")
    routes = [
        Route("/", site.latest),
        Route("/index.html", site.latest),
        Route("/runs/{run}/static/session.js", site.session),
        Route("/decide/{verb}", site.decide, methods=["POST"]),
        Route("/{path:path}", site.file),
    ]
    return Starlette(
        routes=[Mount(f"/{token}", routes=routes)],
        middleware=guards(token),
        exception_handlers={PipelineError: lambda _, error: PlainTextResponse(str(error), 409)},
        max_body_size=MAX_BODY_BYTES,
    )


class _Site:
    def __init__(self, desk: Desk, base: str) -> None:
        self._desk, self._base = desk, base
        self._turn = Lock()
        # A decision rebuilds its own night, and bears on all. The others are rebuilt when next opened.
        self._fresh: set[str] = set()

    def latest(self, _: Request) -> Response:
        if not (runs := self._desk.runs()):
            raise HTTPException(404, "No run is left.")
        return RedirectResponse(f"{self._base}runs/{quote(runs[-1])}/index.html")

    def session(self, _: Request) -> Response:
        session = json.dumps({"base": f"{self._base}decide/", "promoteTo": self._desk.promote_to})
        return Response(f"const session = {session};\n", media_type="text/javascript")

    def file(self, request: Request) -> Response:
        path = request.path_params["path"]
        parts = path.split("/")
        if any(not part or part.startswith(".") or "\0" in part for part in parts):
            raise HTTPException(404)
        if len(parts) == 3 and parts[0] == "runs" and path.endswith(".html"):
            self._freshen(parts[1])
        # A picture's name is its digest.
        keep = "private, max-age=86400" if parts[-2:-1] == ["images"] else "no-cache"
        data = _read_inside(self._desk.dashboard, path)
        return Response(data, headers={"Cache-Control": keep}, media_type=mimetypes.guess_type(path)[0])

    async def decide(self, request: Request) -> Response:
        if (verb := request.path_params["verb"]) not in self._desk.verbs:
            raise HTTPException(404)
        try:
            decision = msgspec.json.decode(await request.body(), type=Decision)
        except msgspec.DecodeError as error:
            raise HTTPException(400, f"That is no decision: {error}") from error
        receipt = await run_in_threadpool(self._take, verb, decision)
        return Response(msgspec.json.encode(receipt), media_type="application/json")

    def _take(self, verb: str, decision: Decision) -> Receipt:
        with self._turn:
            receipt = self._desk.verbs[verb](decision)
            self._fresh = {decision.run}
            return receipt

    def _freshen(self, run_id: str) -> None:
        with self._turn:
            if run_id not in self._fresh and run_id in self._desk.runs():
                self._desk.rebuild(run_id)
                self._fresh.add(run_id)


def _read_inside(folder: Location, path: str) -> bytes:
    """A link that leads out of the folder is not followed."""
    file = folder / path
    if folder.is_local and not os.path.realpath(file.url).startswith(os.path.realpath(folder.url) + os.sep):
        raise HTTPException(404)
    try:
        return file.read()
    except OSError as error:
        raise HTTPException(404) from error
