import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from consolidate.errors import TargetError
from consolidate.records.files import FileChange
from consolidate.system.files import MAX_FILE_BYTES, diff, read_file, replace_private, write_file


@pytest.fixture
def path(tmp_path):
    file = tmp_path / "AGENTS.md"
    file.write_bytes(b"old\n")
    return file


def renew(path):
    write_file(FileChange(path=path, before=b"old\n", after=b"new text\n"))


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def renew_in_a_process(path, preamble):
    script = f"""
import os, pathlib, resource, signal, sys
from consolidate.records.files import FileChange
from consolidate.system.files import write_file
{preamble}
write_file(FileChange(path=pathlib.Path(sys.argv[1]), before=b"old\\n", after=b"new text\\n"))
"""
    return subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)


def test_a_missing_file_reads_as_none(tmp_path):
    assert read_file(tmp_path / "no" / "file") is None


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (os.mkdir, "not a regular file"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.write_bytes(bytes(MAX_FILE_BYTES + 1)), "limit of 16 MiB"),
    ],
)
def test_what_cannot_be_read_is_named_and_never_replaced(tmp_path, make, message):
    make(tmp_path / "odd")
    with pytest.raises(TargetError, match=message):
        write_file(FileChange(path=tmp_path / "odd", before=None, after=b"x"))


def test_a_new_file_honours_the_umask_and_gets_its_folders(tmp_path):
    path = tmp_path / "a" / "b" / ("n" * 255)
    previous = os.umask(0o027)
    try:
        write_file(FileChange(path=path, before=None, after=b"x"))
    finally:
        os.umask(previous)
    assert (path.read_bytes(), mode(path)) == (b"x", 0o640)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_mode_and_links_stay(path, link):
    path.chmod(0o764)
    link(path, path.with_name("CLAUDE.md"))
    renew(path.with_name("CLAUDE.md"))
    assert (path.read_bytes(), mode(path)) == (b"new text\n", 0o764)
    assert path.samefile(path.with_name("CLAUDE.md"))


def test_writing_again_touches_nothing(path):
    renew(path)
    inode = path.stat().st_ino
    renew(path)
    assert path.stat().st_ino == inode


def test_an_edit_made_since_the_plan_stays(path):
    path.write_bytes(b"mine\n")
    with pytest.raises(TargetError, match="changed while"):
        renew(path)
    assert path.read_bytes() == b"mine\n"


def test_a_read_only_file_stays(path):
    path.chmod(0o444)
    with pytest.raises(TargetError, match="read-only"):
        renew(path)
    assert path.read_bytes() == b"old\n"


def test_of_writers_with_one_starting_point_exactly_one_wins(path):
    changes = [FileChange(path=path, before=b"old\n", after=b"%d" % n) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        results = [pool.submit(write_file, change) for change in changes]
    winners = [
        change.after for change, result in zip(changes, results, strict=True) if not result.exception()
    ]
    assert winners == [path.read_bytes()]


def test_the_next_write_clears_up_after_a_kill(path):
    killed = renew_in_a_process(path, "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)")
    assert killed.returncode == -signal.SIGKILL
    assert path.read_bytes() == b"old\n"
    assert len(list(path.parent.iterdir())) == 2
    renew(path)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("hard_link", [False, True])
def test_a_full_disk_loses_nothing(path, home, hard_link):
    if hard_link:
        os.link(path, home / "other")
    result = renew_in_a_process(path, "resource.setrlimit(resource.RLIMIT_FSIZE, (6, 6))")
    assert "TargetError: Cannot write" in result.stderr
    assert path.read_bytes() == b"old\n"
    assert list(path.parent.iterdir()) == [path]


def test_a_private_file_is_its_owners_alone_and_is_not_rewritten(tmp_path):
    path = tmp_path / "queue" / "mirror.jsonl"
    replace_private(path, b"one")
    replace_private(path, b"two")
    inode = path.stat().st_ino
    replace_private(path, b"two")
    assert (path.read_bytes(), mode(path), mode(path.parent)) == (b"two", 0o600, 0o700)
    assert path.stat().st_ino == inode


def test_a_diff_is_readable_in_any_encoding(path):
    change = FileChange(path=path, before="é\r\nb".encode("utf-16"), after="é\r\nc\r\n".encode("utf-16"))
    assert diff(change).splitlines()[2:] == [
        "@@ -1,2 +1,2 @@",
        " é",
        "-b",
        "\\ No newline at end of file",
        "+c",
    ]
    assert diff(FileChange(path=path, before=None, after=b"a\n")).startswith(f"--- /dev/null\n+++ {path}\n")
    assert diff(FileChange(path=path, before=b"a", after=b"a")) == ""
