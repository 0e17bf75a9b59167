"""Running another program within limits of time and output, and leaving none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from consolidate.inference.chat import MAX_REPLY_BYTES, TimedOutError, UnavailableError, UnusableReplyError
from consolidate.text.encoding import decode

OWN_CALL = "CONSOLIDATE_OWN_CALL"
"""Set for the program. If it is a coding tool, our hooks then know that its session is not the person's."""
MAX_LOG_BYTES = 64 * 2**20
"""A program that writes more to stderr is ended."""

_POLL_SECONDS = 0.02
# The watcher waits on a pipe that only we hold open, so even `kill -9` on us ends the whole process group.
_WATCHED = '(read -r _ <"/dev/fd/$0"; kill -s KILL 0) </dev/null >/dev/null 2>&1 & exec "$@"'


@dataclass(frozen=True)
class ProcessResult:
    code: int
    out: str
    err: str


def run(
    name: str,
    arguments: Sequence[str] | str,
    text: str,
    *,
    env: Mapping[str, str],
    cwd: Path | None,
    timeout: float,
) -> ProcessResult:
    """Run a program, or a line of the shell, with `text` on its stdin. `name` stands for it in errors."""
    deadline = time.monotonic() + timeout
    # Files, unlike pipes, cannot hold us up when the program does not read, or leaves a child that could write.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        stdin.write(text.encode(errors="replace"))
        stdin.seek(0)
        own = {**env, OWN_CALL: "1"}
        with _started(name, arguments, stdin=stdin, stdout=out, stderr=err, env=own, cwd=cwd) as process:
            while process.poll() is None and _size(out) <= MAX_REPLY_BYTES and _size(err) <= MAX_LOG_BYTES:
                if time.monotonic() > deadline:
                    raise TimedOutError(
                        f"{name} gave no answer in {timeout:g} seconds. Raise drafting.timeout."
                    )
                time.sleep(_POLL_SECONDS)
        if _size(out) > MAX_REPLY_BYTES:
            raise UnusableReplyError("The reply is over the limit of 1 MiB.")
        return ProcessResult(process.returncode, _tail(out), _tail(err))


@contextlib.contextmanager
def _started(
    name: str, arguments: Sequence[str] | str, **options: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    watched, lifeline = os.pipe()
    if sys.platform == "win32":
        # A list would reach cmd with its quotation marks escaped for another kind of program.
        options["shell"] = isinstance(arguments, str)
    else:
        words = ["/bin/sh", "-c", arguments] if isinstance(arguments, str) else arguments
        arguments = ["/bin/sh", "-c", _WATCHED, str(watched), *words]
        options |= {"pass_fds": [watched], "start_new_session": True}
    try:
        try:
            process = subprocess.Popen(arguments, **options)
        except OSError as error:
            raise UnavailableError(
                f"{name} cannot be started: {error.strerror}. Check that it runs."
            ) from error
        try:
            yield process
        finally:
            _kill_tree(process.pid)
            process.wait()
    finally:
        os.close(watched)
        os.close(lifeline)


def _kill_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _tail(file: IO[bytes]) -> str:
    file.seek(max(0, _size(file) - MAX_REPLY_BYTES))
    return decode(file.read()).text
