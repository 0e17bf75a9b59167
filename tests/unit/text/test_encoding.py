"""Bytes to text."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from consolidate.system.files import editable
from consolidate.text.encoding import decode

WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@given(st.text().filter(lambda text: "\0" not in text[:2] and not text.startswith("\ufeff")))
@example("")
@example("£5")
@example("Ã©")
@example("\x1b[32mok\x1b(B \0\x01")
@example("<meta charset=windows-1251>é")
def test_utf8_is_taken_for_nothing_else(caplog, text):
    assert decode(text.encode()) == (text, "utf-8", b"")
    assert caplog.records == []


@pytest.mark.parametrize("encoding", ["utf-8", *WIDE])
@pytest.mark.parametrize("text", ["é", "Привет", "日本語 🙂\r\n"])
def test_a_mark_decides(encoding, text):
    mark = "\ufeff".encode(encoding)
    assert decode(mark + text.encode(encoding)) == (text, encoding, mark)


@pytest.mark.parametrize("encoding", [*WIDE, "cp1252"])
@pytest.mark.parametrize("text", ["é", "café", "£5\n", "ÄÖÜ", "a “b” €", "\x1b[1mZoë\x1b[0m"])
def test_short_texts_without_a_mark(encoding, text):
    assert decode(text.encode(encoding)) == (text, encoding, b"")


@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"a\0"]), st.binary(min_size=1))
def test_any_bytes_come_back_as_they_were(start, rest):
    for found in (decode(start + rest), editable(start + rest)):
        assert found.encode(found.text) == start + rest
