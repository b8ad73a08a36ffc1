"""Copies the screenshots that the pages show. None is decoded: the browser scales and crops them."""

from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa
from duckdb import DuckDBPyConnection

from pipeline.agentlog.blobs import ID_PREFIX
from pipeline.agentlog.pictures import find_pictures
from pipeline.media import media_type
from pipeline.storage import Location

# Together these keep a run's folder small enough to upload as a CI artifact.
MAX_PICTURES = 1_000
MAX_PICTURE_BYTES = 100 * 2**20
# The traces that are read first get their whole strip before the others get their first drift.
WHOLE_STRIPS = 10
# How many images of a long trace are in memory at once.
BATCH = 50

_WANTED = f"""
    with urgent as (
        select *, case
            when (trace, pair_index) in (
                select (example_trace, example_pair_index) from listed_findings
                where state = 'new' or state in ('recurring', 'flaky') and last_seen_runs_ago = 0
            ) then 0
            when rank <= {WHOLE_STRIPS} then 1
            when pair_index = first_drift_index then 2
            when drift <> 'none' then 3
            else 4
        end as urgency
        from steps
    ),
    sides as (
        select urgency, rank, pair_index, baseline_blob_id as blob_id, baseline_path as path
        from urgent join traces using (trace)
        union all
        select urgency, rank, pair_index, candidate_blob_id, candidate_path
        from urgent join traces using (trace)
    ),
    blobs as (
        select distinct on (blob_id) * from sides where blob_id is not null order by urgency, rank, pair_index
    )
    select blob_id, urgency, path, count(*) over ()
    from blobs
    order by urgency, rank, pair_index, blob_id
    limit {MAX_PICTURES}"""


@dataclass
class Pictures:
    """`files` maps a blob id to its file in the run's folder. `left_out` counts those past a cap."""

    files: dict[str, str] = field(default_factory=dict)
    left_out: int = 0

    def register(self, db: DuckDBPyConnection) -> None:
        columns = {"blob_id": list(self.files), "file": list(self.files.values())}
        db.register("pictures", pa.table(columns, pa.schema(dict.fromkeys(columns, pa.string()))))


def copy_pictures(db: DuckDBPyConnection, stores: list[Location], folder: Location) -> Pictures:
    """Copies the images of the view `steps`, the most needed first.

    Those that an earlier build copied stay, so a dashboard can be rebuilt after its archives are gone.
    """
    wanted = db.execute(_WANTED).fetchall()
    pictures = Pictures(left_out=wanted[0][-1] - len(wanted) if wanted else 0)
    sizes = _existing(folder / "images")
    copied = {ID_PREFIX + name.partition(".")[0]: f"images/{name}" for name in sizes}
    by_trace = defaultdict(list)
    for blob_id, urgency, path, _ in wanted:
        if blob_id in copied:
            pictures.files[blob_id] = copied[blob_id]
        else:
            by_trace[urgency, path].append(blob_id)
    room = MAX_PICTURE_BYTES - sum(sizes.values())
    for (_, path), blob_ids in by_trace.items():
        for start in range(0, len(blob_ids), BATCH):
            batch = blob_ids[start : start + BATCH]
            if room <= 0:
                pictures.left_out += len(batch)
                continue
            for blob_id, data in find_pictures(batch, stores, [path]).items():
                if kind := media_type(data):
                    name = f"images/{blob_id.removeprefix(ID_PREFIX)}.{kind.removeprefix('image/')}"
                    (folder / name).write(data)
                    pictures.files[blob_id] = name
                    room -= len(data)
    return pictures


def _existing(folder: Location) -> dict[str, int]:
    found = folder.fs.find(folder.url, detail=True)
    return {Location(path).name: info["size"] for path, info in found.items()}
