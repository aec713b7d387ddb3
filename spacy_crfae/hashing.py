"""The SHA-256 of files, by which a stopped job recognises its inputs."""

import hashlib
from pathlib import Path
from typing import Any


def digest_file(path: Any) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.digest()


def digest_path(path: Path) -> str:
    """Hash the contents of a file, or of all the files in a folder."""
    files = filter(Path.is_file, [path, *sorted(path.rglob("*"))])
    return hashlib.sha256(b"".join(map(digest_file, files))).hexdigest()


def text_key(text: str) -> bytes:
    """A short digest that is the same however the text is spaced or tokenised."""
    return hashlib.blake2b("".join(text.split()).encode(), digest_size=8).digest()
