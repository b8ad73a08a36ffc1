"""`OUT/drift.duckdb`: the views, in a file that BI tools open. It holds no rows."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.storage import Location
from pipeline.warehouse.bucket import ListedFiles
from pipeline.warehouse.connection import engine
from pipeline.warehouse.definitions import empty_views, literal, portable_views
from pipeline.warehouse.packs import pack_folder


def write_database(out: Location, *, force: bool = False) -> Location:
    """Writes the file if it is absent, or was written for another folder or by another release.

    `OUT/history` must be there.
    """
    target = out / "drift.duckdb"
    statements = ";\n".join([*empty_views(), *portable_views(out)])
    stamp = hashlib.sha256(statements.encode()).hexdigest()[:32]
    # The stamp is sought in the bytes, because a BI tool's lock may keep DuckDB from opening the file.
    if not force and target.exists() and stamp.encode() in target.read():
        return target
    with TemporaryDirectory(prefix="pipeline-") as folder:
        draft = Path(folder, "drift.duckdb")
        with engine(out) as db:
            if not out.is_local:
                listed = {
                    pack_folder(out) / path: stat.size for path, stat in pack_folder(out).files().items()
                }
                db.register_filesystem(ListedFiles(out, listed))
            # The drivers of BI tools embed DuckDB 1.x, which opens no later storage version.
            db.execute(f"attach {literal(str(draft))} as drift (storage_version 'v1.0.0'); use drift")
            db.execute(f"begin; {statements}; comment on view runs is 'Definitions {stamp}'; commit")
        target.write(draft.read_bytes())
    return target
