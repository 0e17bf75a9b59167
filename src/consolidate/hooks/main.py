"""`consolidate-hook TOOL [--store DIR] [--plugin]`: reads one event, and prints a valid reply or nothing.

Any exit code but 0 can block the person's prompt. So arguments are parsed by hand, every error becomes a
logged fault, and the product's other modules are imported where a failure to do so is caught too.
"""

import gc
import os
import sys

DEADLINE_SECONDS = 2.0
MAX_EVENT_BYTES = 16 * 2**20
USAGE = """Usage: consolidate-hook {} [--store DIR] < EVENT

Coding tools call this with a hook event as JSON. `consolidate install` sets that up."""


class _LateError(BaseException):
    """Not an `Exception`, so that no `except Exception` swallows it."""


def main() -> None:
    arguments = sys.argv[1:]
    if {"-h", "--help"} & set(arguments) or (sys.stdin and sys.stdin.isatty()):
        from consolidate import tools

        print(USAGE.format("|".join(tools.with_hooks())))
        return
    if os.environ.get("CONSOLIDATE_OWN_CALL"):
        # The tool is answering a drafting prompt of ours. That session must not start a run or get lessons.
        return
    # The process lives for milliseconds. Collecting garbage and taking the interpreter apart would add a fifth.
    gc.disable()
    given = _option(arguments, "--store")
    tool = arguments[0] if arguments else ""
    try:
        _set_deadline(DEADLINE_SECONDS)
        try:
            reply = _reply(tool, store_folder(given), "--plugin" in arguments)
        finally:
            _set_deadline(0)
        # Unbuffered, because a failure to flush on the way out would change the exit code.
        while reply:
            reply = reply[os.write(1, reply) :]
    except BaseException as error:  # noqa: BLE001 - nothing may get in the way of a prompt
        _log(given, tool, error)
    os._exit(0)


def store_folder(given: str | None) -> str:
    given = given or os.environ.get("CONSOLIDATE_HOME")
    if given:
        return os.path.realpath(os.path.expanduser(given))
    if sys.platform == "linux" and not os.environ.get("XDG_DATA_HOME"):
        return os.path.expanduser("~/.local/share/consolidate")
    # Slow to import, which is why `install` always names the store.
    from platformdirs import user_data_dir

    return user_data_dir("consolidate", appauthor=False)


def _option(arguments: list[str], name: str) -> str | None:
    """Take `--name VALUE` or `--name=VALUE` out of the arguments."""
    for place, argument in enumerate(arguments):
        if argument.partition("=")[0] == name:
            del arguments[place]
            return argument.partition("=")[2] or (arguments.pop(place) if arguments[place:] else None)
    return None


def _reply(tool: str, store: str, plugin: bool) -> bytes:
    from consolidate.errors import UsageError
    from consolidate.hooks.dispatch import respond

    content = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    if len(content) > MAX_EVENT_BYTES:
        raise UsageError(
            f"The event is over the limit of {MAX_EVENT_BYTES // 2**20} MiB, and was passed over."
        )
    return respond(tool, store, content, plugin=plugin)


def _log(given: str | None, tool: str, error: BaseException) -> None:
    try:
        # The disk may be what is slow.
        _set_deadline(DEADLINE_SECONDS / 4)
        try:
            from consolidate.hook_files import faults

            late = f"Gave up after {DEADLINE_SECONDS:g} seconds. The disk is slow, or the event never ended."
            where = f"hook {tool[:20]}".strip()
            faults.log(store_folder(given), where, late if isinstance(error, _LateError) else error)
        finally:
            _set_deadline(0)
    except BaseException:  # noqa: BLE001 - there is nowhere left to report it
        pass


def _set_deadline(seconds: float) -> None:
    """Raise `_LateError` after so many seconds, or with 0 never."""
    if sys.platform == "win32":
        # No signal can interrupt a read there, so the process just ends.
        import threading

        if seconds:
            timer = threading.Timer(seconds, os._exit, [0])
            timer.daemon = True
            timer.start()
        return
    # `signal` only wraps this in enums, which take a millisecond to make.
    import _signal  # type: ignore[import-not-found]

    _signal.signal(_signal.SIGALRM, _give_up)
    _signal.setitimer(_signal.ITIMER_REAL, seconds)


def _give_up(*_: object) -> None:
    raise _LateError
