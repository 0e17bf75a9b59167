"""Running another program within limits of time and output, and leaving none of its processes behind."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from consolidate.inference.chat import MAX_REPLY_BYTES, TimedOutError, UnavailableError, UnusableReplyError
from consolidate.text.encoding import decode

OWN_CALL = "CONSOLIDATE_OWN_CALL"
"""Set for the program. If it is a coding tool, our hooks then know that its session is not the person's."""

_POLL_SECONDS = 0.02
_DRAIN_SECONDS = 2
# The watcher waits on a pipe that only we hold open, so even `kill -9` on us ends the whole process group.
_WATCHED = '(read -r _ <"/dev/fd/$0"; kill -s KILL 0) </dev/null >/dev/null 2>&1 & exec "$@"'


@dataclass(frozen=True)
class ProcessResult:
    code: int
    out: str
    err: str


def run(
    name: str,
    arguments: Sequence[str],
    text: str,
    *,
    env: Mapping[str, str],
    cwd: Path | None,
    timeout: float,
) -> ProcessResult:
    """Run a program with `text` on its stdin. `name` stands for it in errors."""
    deadline = time.monotonic() + timeout
    # A file, unlike a pipe, cannot hold us up when the program does not read it.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(text.encode(errors="replace"))
        stdin.seek(0)
        with _started(name, arguments, stdin=stdin, env={**env, OWN_CALL: "1"}, cwd=cwd) as process:
            out, err = _Tail(process.stdout), _Tail(process.stderr)
            while process.poll() is None and not out.overflowed:
                if time.monotonic() > deadline:
                    raise TimedOutError(
                        f"{name} gave no answer in {timeout:g} seconds. Raise drafting.timeout."
                    )
                time.sleep(_POLL_SECONDS)
    printed, complained = out.finish(), err.finish()
    if out.overflowed:
        raise UnusableReplyError("The reply is over the limit of 1 MiB.")
    return ProcessResult(process.returncode, printed, complained)


@contextlib.contextmanager
def _started(name: str, arguments: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    watched, lifeline = os.pipe()
    if sys.platform != "win32":
        arguments = ["/bin/sh", "-c", _WATCHED, str(watched), *arguments]
        options |= {"pass_fds": [watched], "start_new_session": True}
    try:
        try:
            process = subprocess.Popen(
                arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0, **options
            )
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


class _Tail:
    """Drains a pipe in the background, and keeps only its end."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        self.overflowed = False
        self._kept = bytearray()
        self._thread = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._thread.start()

    def finish(self) -> str:
        # A process that has left the group may hold the pipe open for ever.
        self._thread.join(_DRAIN_SECONDS)
        return decode(bytes(self._kept)).text

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65536):
                self._kept += chunk
                if len(self._kept) > MAX_REPLY_BYTES:
                    self.overflowed = True
                    del self._kept[:-MAX_REPLY_BYTES]
