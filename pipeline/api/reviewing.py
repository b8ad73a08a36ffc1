"""The dashboard with buttons: a server on this machine that takes decisions."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from pipeline.api import deciding
from pipeline.api.places import DEFAULT_OUT
from pipeline.api.running import refresh
from pipeline.errors import InputError
from pipeline.settings_file import Config, load_settings
from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    from pipeline.review.desk import Desk


def review(
    *,
    ready: Callable[[str], object],
    out: Where = DEFAULT_OUT,
    to: Where | None = None,
    port: int = 0,
    by: str | None = None,
    config: Config = None,
) -> None:
    """Serves the dashboard on loopback until interrupted. `ready` is told the address, with its token."""
    from pipeline.review.server import serve
    from pipeline.warehouse.census import take_census

    folder = Location.of(out)
    load_settings(config)  # A fault in it would otherwise only show at the first decision.
    with storage_errors(f"Cannot read {folder}", "Check --out."):
        take_census(folder).until()
    serve(_desk(folder, None if to is None else Location.of(to), by, config), port, ready)


def _desk(out: Location, to: Location | None, by: str | None, config: Config) -> "Desk":
    from pipeline.dashboard.pages import promoted_baseline
    from pipeline.dashboard.wording import plural
    from pipeline.review.desk import Decision, Desk, Receipt
    from pipeline.warehouse.census import take_census
    from pipeline.warehouse.connection import connect

    def take(decide: Callable[..., dict[str, str]], done: str, asked: Decision, **more: bool) -> Receipt:
        scope = {"run": asked.run, "trace": asked.trace, "note": asked.note, "by": by, **more}
        changes = decide(*asked.findings, out=out.url, config=config, **scope)
        what = next(iter(changes.values())) if len(changes) == 1 else plural(len(changes), "finding")
        message = f"{done}: {what}" if changes else "That was already so."
        return Receipt(message, taken=() if decide is deciding.revoke else tuple(changes))

    def accept(asked: Decision) -> Receipt:
        return take(deciding.accept, "Accepted", asked, everything=not asked.findings and asked.trace is None)

    def promote(asked: Decision) -> Receipt:
        with connect(out, until=asked.run) as db:
            target = to.url if to else promoted_baseline(db)
        if not target:
            raise InputError(
                "This night's baseline is not one that `promote` keeps. Start again with --to DIR."
            )
        done = deciding.promote(target, out=out.url, run=asked.run, config=config)
        left = tuple(f"Left out {trace}: {why}" for trace, why in done.left_out.items())
        return Receipt(f"Promoted {plural(len(done.added), 'trace')} to {target}", left)

    verbs: dict[str, Callable[[Decision], Receipt]] = {
        "accept": accept,
        "vary": partial(take, deciding.vary, "Marked as varying"),
        "revoke": partial(take, deciding.revoke, "Revoked"),
        "promote": promote,
    }
    return Desk(
        out / "dashboard",
        lambda: list(take_census(out).runs),
        partial(refresh, out),
        verbs,
        to.url if to else None,
    )
