"""The folder that these files share, and reading and writing one of them."""

import os

FOLDER = "hooks"


def path_of(store: str, *names: str) -> str:
    return os.path.join(store, FOLDER, *names)


def prepare(store: str, *names: str) -> None:
    """Make the folders down to `path_of(store, *names)`, each for its owner alone."""
    folder = store
    for name in ("", FOLDER, *names):
        folder = os.path.join(folder, name)
        os.makedirs(folder, 0o700, exist_ok=True)


def replace(path: str, content: bytes) -> None:
    """Let readers see all of the content or none. Nothing is synced: no file here is worth a prompt's wait."""
    temporary = f"{path}.{os.getpid()}.tmp"
    with open(temporary, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
    os.replace(temporary, path)


def append_line(path: str, line: bytes) -> int:
    """Add a line in one write, so that hooks running at once do not interleave. Return the file's size."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        # The line break comes first, so that a line cut short by a crash cannot spoil the next.
        os.write(descriptor, b"\n" + line)
        return os.fstat(descriptor).st_size
    finally:
        os.close(descriptor)


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
