"""Content-addressed blob stores: `<store>/<first 2 hex digits>/<other 62>`."""

import hashlib
from collections.abc import Sequence

from pipeline.agentlog.blobs import ID_PREFIX, is_blob_id, redacted_pattern
from pipeline.agentlog.files import open_file, printable
from pipeline.agentlog.problems import Refusal
from pipeline.media import media_type
from pipeline.storage import Location

# A hundred times a large screenshot. Only images are read whole.
MAX_IMAGE_BYTES = 256 * 2**20


def find_stores(*archives: Location) -> tuple[Location, ...]:
    """The default stores that exist: `.shadow/blobs` or `blobs`, in or beside each archive."""
    places = dict.fromkeys(
        folder / name
        for archive in archives
        for folder in (archive, archive.parent)
        for name in (".shadow/blobs", "blobs")
        if folder.url not in ("s3:", "s3://")
    )
    return tuple(filter(_is_folder, places))


def _is_folder(place: Location) -> bool:
    try:
        return place.is_folder()
    except PermissionError:
        return False  # Access may be to one prefix only. A blob that is then found nowhere is reported.


def put_blob(store: Location, data: bytes) -> str:
    """Returns the digest. Safe beside other writers."""
    digest = hashlib.sha256(data).hexdigest()
    place = _place(store, digest)
    if not place.exists():
        place.write(data)
    return digest


class BlobStore:
    """Reads from several stores as one. Nothing but a well-formed digest ever becomes a path."""

    def __init__(self, locations: Sequence[Location]) -> None:
        self._locations = locations
        self._listings: dict[Location, list[Location]] = {}

    def read_image(self, digest: str) -> bytes | None:
        """The bytes, checked against the digest, or None for a blob of another kind. Raises `Refusal`."""
        where = ", ".join(printable(store.url) for store in self._locations) or "no store was found"
        refusal = Refusal(
            "blob_missing", f"Blob {digest} is in no store ({where}). Name its store with --blobs."
        )
        for store in self._locations if is_blob_id(ID_PREFIX + digest) else ():
            try:
                return _read_image(_place(store, digest), digest)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                refusal = Refusal("blob_missing", f"Blob {digest} cannot be read: {error}.")
            except Refusal as damaged:
                refusal = damaged
        raise refusal

    def matches(self, redacted_id: str) -> set[str]:
        """The digests of the stored files that fit what the redactor left of an id."""
        fits = redacted_pattern(redacted_id)
        if not fits:
            return set()
        start = redacted_id.lower().removeprefix(ID_PREFIX).partition("[")[0][:2]
        digests = (
            folder.name + file.name
            for store in self._locations
            for folder in self._list(store)
            if len(folder.name) == 2 and folder.name.startswith(start)
            for file in self._list(folder)
        )
        return {digest for digest in digests if len(digest) == 64 and fits.fullmatch(digest)}

    def _list(self, folder: Location) -> list[Location]:
        if folder not in self._listings:
            try:
                self._listings[folder] = folder.children()
            except OSError:
                self._listings[folder] = []  # The id then stays unrecovered, which is reported.
        return self._listings[folder]


def _place(store: Location, digest: str) -> Location:
    return store / f"{digest[:2]}/{digest[2:]}"


def _read_image(place: Location, digest: str) -> bytes | None:
    with open_file(place.url) as file:
        if media_type(file.peek(12)) is None:
            data, found = None, hashlib.file_digest(file, "sha256")
        else:
            data = file.read(MAX_IMAGE_BYTES + 1)
            if len(data) > MAX_IMAGE_BYTES:
                message = f"{printable(place.url)} is past the limit of {MAX_IMAGE_BYTES >> 20} MiB an image."
                raise Refusal("image_too_large", message)
            found = hashlib.sha256(data)
    if found.hexdigest() != digest:
        raise Refusal("blob_corrupt", f"{printable(place.url)} is not what its id says. Copy it again.")
    return data
