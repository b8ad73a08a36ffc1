"""One way to name a file or folder, on a local disk or in a bucket."""

import posixpath
from dataclasses import dataclass
from os import PathLike, fspath
from os.path import abspath

import fsspec


@dataclass(frozen=True)
class Location:
    """An absolute local path or an `s3://` URL. Plain data, so it travels to workers."""

    url: str

    @classmethod
    def of(cls, where: str | PathLike[str]) -> "Location":
        text = fspath(where)
        return cls(text.rstrip("/") if text.startswith("s3://") else abspath(text))

    @property
    def is_local(self) -> bool:
        return not self.url.startswith("s3://")

    @property
    def fs(self) -> fsspec.AbstractFileSystem:
        return fsspec.filesystem("file" if self.is_local else "s3")

    @property
    def parent(self) -> "Location":
        return Location(posixpath.dirname(self.url))

    def __truediv__(self, name: str) -> "Location":
        return Location(posixpath.join(self.url, name))

    def __str__(self) -> str:
        return self.url
