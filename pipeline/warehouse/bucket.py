"""The runs in a bucket, as a filesystem for DuckDB.

DuckDB asks about a file again at every mention of a view: about a thousand requests a run for one dashboard.
Published files never change, so one listing can answer them all, and every query sees the same runs.
"""

import io
import re
from datetime import datetime
from functools import cache, lru_cache
from typing import IO, Any

from fsspec import AbstractFileSystem
from fsspec.utils import glob_translate

from pipeline.storage import Location

# Most files are a few kilobytes, and are fetched once. Larger ones are read by range.
SMALL_FILE_BYTES = 1 << 18
SMALL_FILES_KEPT = 1024


class PublishedRuns(AbstractFileSystem):  # type: ignore[misc]
    protocol = "s3"
    cachable = False

    def __init__(self, out: Location) -> None:
        super().__init__()
        self._bucket, folder = out.fs, (out / "runs").url
        # A listing comes in pages, so a run is only sure to be whole in one begun after it was published.
        marks = (path.rsplit("/", 2) for path in self._bucket.find(folder))
        published = {run for run, table, _ in marks if table == "runs"}
        listing = self._bucket.find(folder, detail=True)
        self._files = {path: info for path, info in listing.items() if path.rsplit("/", 2)[0] in published}
        self._fetch = lru_cache(SMALL_FILES_KEPT)(self._bucket.cat_file)
        self._matches = cache(
            lambda pattern: sorted(filter(re.compile(glob_translate(pattern)).match, self._files))
        )

    def glob(self, path: str, **_: Any) -> list[str]:
        return list(self._matches(self._strip_protocol(path)))

    def info(self, path: str, **_: Any) -> Any:
        try:
            return self._files[self._strip_protocol(path)]
        except KeyError:
            raise FileNotFoundError(path) from None

    def modified(self, path: str) -> datetime:
        modified: datetime = self.info(path)["LastModified"]
        return modified

    def _open(self, path: str, mode: str = "rb", **_: Any) -> IO[bytes]:
        if mode != "rb":
            raise PermissionError(f"A query does not write to a bucket: {path}")
        size = self.info(path)["size"]
        if size <= SMALL_FILE_BYTES:
            return io.BytesIO(self._fetch(path))
        file: IO[bytes] = self._bucket.open(path, size=size, block_size=SMALL_FILE_BYTES)
        return file
