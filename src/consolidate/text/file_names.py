"""Naming the files and folders that the store keeps for a project."""

import zlib


def file_stem(project: str) -> str:
    """Return the end of a project's name, for people, and a checksum that tells projects apart."""
    last = project.replace("\\", "/").rstrip("/").rpartition("/")[2][:40]
    label = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in last.lower())
    written = project.encode("utf-8", "surrogatepass")
    return f"{label.strip('-') or 'project'}-{zlib.crc32(written):08x}"
