"""Keeping two commands from writing to one folder. The system drops a lock when its process dies."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from webwitness.errors import InputError

_LOCK = ".lock"
_PATIENCE = 2.0
_HELD = (errno.EAGAIN, errno.EACCES, errno.EDEADLK)


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Be the one command that writes to `folder`. One that is made here and stays empty is removed again."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, not a folder")
    new = not folder.exists()
    try:
        with _hold(folder / _LOCK, folder):
            for path in folder.glob(f".*{_LOCK}"):
                # Held while one run is being written, or else left by a process that was killed.
                if not path.stat().st_size:
                    with _hold(path, folder):
                        pass
            yield
    finally:
        if new:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def lock_run(folder: Path) -> Iterator[None]:
    """Write one run, while other processes write others beside it."""
    runs = folder.parent
    with ExitStack() as stack:
        # The folder's lock is held for a moment, so that no batch is at work or starts meanwhile.
        with _hold(runs / _LOCK, runs, patience=_PATIENCE):
            stack.enter_context(_hold(runs / f".{folder.name}{_LOCK}", folder))
        yield


@contextmanager
def _hold(path: Path, guarded: Path, patience: float = 0.0) -> Iterator[None]:
    """Hold the lock file `path`, which exists only meanwhile."""
    deadline = time.monotonic() + patience
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        if not _try_lock(descriptor):
            os.close(descriptor)
            if time.monotonic() < deadline:
                time.sleep(0.01)
                continue
            raise InputError(
                f"{guarded}: another webwitness is writing here; wait for it, or choose another folder"
            )
        # The last holder may have removed the file between our opening and locking it.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                break
        os.close(descriptor)
    try:
        yield
    finally:
        # Windows removes no open file. Elsewhere, closing first would let in a holder of a doomed file.
        if sys.platform == "win32":
            os.close(descriptor)
        with suppress(OSError):
            path.unlink()
        if sys.platform != "win32":
            os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error means a file system without locks, which is no reason to refuse all work.
        return error.errno not in _HELD
    return True
