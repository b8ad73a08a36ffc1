"""Turns folders of screenshots into traces."""

import re
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.agentlog.files import printable
from pipeline.agentlog.folders import walk
from pipeline.agentlog.recorder import Recorder
from pipeline.errors import InputError
from pipeline.media import media_type

_EXTENSIONS = (".png", ".jpg", ".jpeg", ".webp", ".gif")


def pack(src: Path, out: Path) -> dict[str, int]:
    """Writes `out/<folder>.agentlog` for each folder of screenshots, and one store, `out/blobs`.

    Screenshots that lie in `src` itself make a trace of its name. Returns the steps in each trace.
    """
    folders = _screenshots(src)
    own = src.resolve().name or "screenshots"
    if "" in folders and own in folders:
        raise InputError(f"Packing: {src} and its folder {own} would make the same trace. Rename one.")
    out.mkdir(parents=True, exist_ok=True)
    packed = {}
    # Written aside and renamed, since half a trace would look like a whole one.
    with TemporaryDirectory(prefix=".pack-", dir=out) as drafts:
        draft = Path(drafts) / "draft.agentlog"
        for folder, files in sorted(folders.items()):
            with Recorder(draft, blobs=out / "blobs") as recorder:
                for file in sorted(files, key=_natural_order):
                    data = _read(file)
                    # A damaged screenshot stays an image step, so that the run reports it.
                    recorder.record_blob(data, media_type(data) or f"image/{file.suffix[1:].lower()}")
            target = out / f"{folder or own}.agentlog"
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
            packed[printable(folder or own)] = len(files)
    return packed


def _screenshots(src: Path) -> dict[str, list[Path]]:
    folders = defaultdict(list)
    try:
        for path, entry in walk(str(src)):
            if path.lower().endswith(_EXTENSIONS) and "/." not in f"/{path}":
                folders[path.rpartition("/")[0]].append(Path(entry.path))
    except OSError as error:
        raise InputError(
            f"Packing: cannot list {error.filename}: {error.strerror}. Name a folder."
        ) from error
    if not folders:
        raise InputError(f"Packing: there is no PNG, JPEG, WebP or GIF file in {src}. Check the path.")
    return folders


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Packing: cannot read {file}: {error.strerror}.") from error


def _natural_order(file: Path) -> tuple[list[str | int], str]:
    """2 comes before 10."""
    parts = re.split(r"(\d+)", file.stem.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], file.name
