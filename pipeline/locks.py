"""Locks that end with their holder: `flock` on a disk, a renewed lease in a bucket."""

import errno
import fcntl
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from pipeline.storage import Location

# Long enough for a few failed renewals and for clocks that differ; short enough for a prompt resume.
LEASE_SECONDS = 60
RENEW_SECONDS = 10
POLL_SECONDS = 0.1


def try_lock(file: Location) -> AbstractContextManager[bool]:
    """Gives False, without waiting, if another holds the lock. The file goes when the lock is released."""
    return _flock(file) if file.is_local else _lease(file)


@contextmanager
def wait_for_lock(file: Location) -> Iterator[None]:
    while True:
        with try_lock(file) as held:
            if held:
                yield
                return
        time.sleep(POLL_SECONDS)


def is_locked(file: Location) -> bool:
    """Looks without writing anything."""
    try:
        if not file.is_local:
            return _live(file.read())
        with open(file.url, "rb") as handle:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


@contextmanager
def _flock(file: Location) -> Iterator[bool]:
    os.makedirs(file.parent.url, exist_ok=True)
    with open(file.url, "ab") as handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have deleted the file between our opening and locking it.
            held = os.path.samestat(os.fstat(handle.fileno()), os.stat(file.url))
        except (BlockingIOError, FileNotFoundError):
            held = False
        try:
            yield held
        finally:
            if held:
                file.remove()


@contextmanager
def _lease(file: Location) -> Iterator[bool]:
    holder = f"{os.urandom(8).hex()} {socket.gethostname()} {os.getpid()} ".encode()
    etag = _take(file, holder)
    if etag is None:
        yield False
        return
    released = threading.Event()

    def renew(etag: str) -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(Exception):  # The next renewal may get through.
                etag = _sign(file, holder, IfMatch=etag) or etag

    renewer = threading.Thread(target=renew, args=(etag,), daemon=True)
    renewer.start()
    try:
        yield True
    finally:
        released.set()
        renewer.join()
        with suppress(Exception):  # Left behind, it expires.
            if file.read().startswith(holder):
                file.remove()


def _take(file: Location, holder: bytes) -> str | None:
    try:
        etag, lease = _look(file)
    except FileNotFoundError:
        return _sign(file, holder, IfNoneMatch="*")
    return None if _live(lease) else _sign(file, holder, IfMatch=etag)


def _sign(file: Location, holder: bytes, **condition: str) -> str | None:
    """A conditional write, so that of two who try at once only one gets a new ETag."""
    try:
        return str(file.fs.pipe_file(file.url, holder + b"%d" % time.time(), **condition)["ETag"])
    except OSError as error:
        status = getattr(error.__cause__, "response", {}).get("ResponseMetadata", {}).get("HTTPStatusCode")
        # A write that landed but lost its reply is sent again, and refused on account of itself.
        with suppress(FileNotFoundError):
            etag, lease = _look(file)
            if lease.startswith(holder):
                return etag
        if status in (409, 412):
            return None
        raise


def _look(file: Location) -> tuple[str, bytes]:
    """The ETag is read first: should the lease change in between, a write on that ETag is refused."""
    return file.fs.info(file.url)["ETag"], file.read()


def _live(lease: bytes) -> bool:
    *_, host, pid, renewed = lease.decode().split(" ")
    if host == socket.gethostname():
        try:
            os.kill(int(pid), 0)
        except OSError as error:
            if error.errno == errno.ESRCH:
                return False
    return time.time() - int(renewed) < LEASE_SECONDS
