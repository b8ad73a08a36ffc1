"""Asking about stored runs, and keeping them in order."""

from typing import TYPE_CHECKING

from pipeline.storage import Location, Where, storage_errors

if TYPE_CHECKING:
    import pyarrow as pa

    from pipeline.runner.prune import Pruned

from pipeline.api.places import DEFAULT_OUT


def query(sql: str, *, out: Where = DEFAULT_OUT) -> "pa.Table":
    """Runs SQL over the views of every published run."""
    from pipeline.warehouse import connection

    with storage_errors(f"Cannot read {out}", "Check --out."):
        return connection.query(sql, Location.of(out))


def prune(*, keep: int, out: Where = DEFAULT_OUT, dry_run: bool = False) -> "Pruned":
    """Removes all but the newest `keep` runs, their dashboard files, and work that no run is using."""
    from pipeline.runner import prune

    with storage_errors(f"Cannot prune {out}", "Mend that and prune again."):
        return prune.prune(Location.of(out), keep, dry_run=dry_run)
