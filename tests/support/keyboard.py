"""The command on a terminal that takes single keys."""

import os
import pty
import re
import select
import termios
import time

from support.command import EXECUTABLE, start


class Terminal:
    def __init__(self, *arguments, command=EXECUTABLE, columns=0):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (24 if columns else 0, columns))
        env = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        self._process = start(
            *arguments, command=command, stdin=theirs, stdout=theirs, stderr=theirs, env=env
        )
        os.close(theirs)
        self._unread = b""

    def wait_for(self, text):
        while text.encode() not in self._unread:
            assert select.select([self._ours], [], [], 60)[0], self._unread.decode()
            self._unread += os.read(self._ours, 65536)
        before, self._unread = self._unread.split(text.encode(), 1)
        return before.decode()

    def press(self, after, keys):
        """Type once this text has shown. With no text, leave the gap that parts two keystrokes."""
        self.wait_for(after) if after else time.sleep(0.3)
        os.write(self._ours, keys.encode())

    def answer_until(self, end, keys, *, otherwise):
        """Answer each prompt by the key for a text that it holds, and return how many keys that took."""
        for pressed in range(50):
            while end.encode() not in self._unread and not re.search(rb"\[\w\][\w ]*: \Z", self._unread):
                assert select.select([self._ours], [], [], 120)[0], self._unread.decode()
                self._unread += os.read(self._ours, 65536)
            shown, self._unread = self._unread.decode(), b""
            if end in shown:
                return pressed
            key = next((key for text, key in keys.items() if text in shown.splitlines()[-1]), otherwise)
            os.write(self._ours, key.encode())
        raise AssertionError("The questions do not end.")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            assert failure or self._process.wait(timeout=30) == 0
        finally:
            self._process.kill()
            self._process.wait()
            os.close(self._ours)
