"""The loop of a local worker process."""

import gc
import os
import pickle
import sys
import threading
import traceback
from multiprocessing.connection import Connection


def serve() -> None:
    threading.Thread(target=_end_with_driver, daemon=True).start()
    driver = Connection(int(sys.argv[1]))
    # Importing now, and not with the first task, lets it overlap the driver's planning.
    import pipeline.compare.traces  # noqa: F401

    gc.freeze()
    gc.set_threshold(20_000)  # Pages and expectations are many small objects that live long.
    gc.enable()

    def beat() -> None:
        driver.send(None)

    try:
        while True:
            function, task = driver.recv()
            try:
                driver.send((function(task, beat), None))
            except Exception as error:
                driver.send((None, _portable(error)))
    except (EOFError, ConnectionError):
        os._exit(0)


def _end_with_driver() -> None:
    """The driver never writes to our standard input, and it closes however the driver ends."""
    os.read(0, 1)
    os._exit(0)


def _portable(error: Exception) -> Exception:
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(repr(error))
    copy.add_note("".join(traceback.format_exception(error)))
    return copy
