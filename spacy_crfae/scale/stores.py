"""Files in an object store, with the few methods of `Path` that bulk annotation uses."""

import functools
import io
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from spacy_crfae.atomic import atomic_output, protect_inputs
from spacy_crfae.errors import InputError
from spacy_crfae.libraries import is_installed, require

_URI = re.compile(r"[A-Za-z][\w+.:-]+://")
_CREDENTIALS = re.compile(r"(?<=://)[^@\s]*@")
_BLOCK = 1 << 20

Entry = tuple[str, bool]  # a name, and whether it is a folder's


@dataclass(frozen=True, repr=False)
class StorePath:
    """It holds no connection, so it can be sent to a worker."""

    uri: str  # as the user gave it, with any credentials and options
    parts: tuple[str, ...] = ()  # the names below that

    def __str__(self) -> str:
        return "/".join([_CREDENTIALS.sub("", self.uri).partition("?")[0].rstrip("/"), *self.parts])

    def __truediv__(self, name: str) -> "StorePath":
        return replace(self, parts=(*self.parts, *name.split("/")))

    @property
    def name(self) -> str:
        return PurePosixPath(str(self)).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(str(self)).suffix

    def exists(self) -> bool:
        return self._kind() is not None

    def is_dir(self) -> bool:
        return self._kind() == "directory"

    def entries(self) -> list[Entry]:
        with self._store() as (store, key):
            listed = ((one["name"].rstrip("/"), one["type"]) for one in store.ls(key, detail=True))
            # Some stores list a folder's own marker too. A name may be both a file and a folder.
            return sorted(
                (name.rpartition("/")[2], kind == "directory")
                for name, kind in listed
                if name != key
            )

    def open(self, mode: str = "r", **text_settings: Any) -> Any:
        with self._store() as (store, key):
            stream = io.BufferedReader(_Raw(store.open(key, "rb"), self), _BLOCK)
        return stream if mode == "rb" else io.TextIOWrapper(stream, **text_settings)

    def read_bytes(self) -> bytes:
        with self._store() as (store, key):
            return store.cat_file(key)

    def unlink(self, *, missing_ok: bool = False) -> None:
        if not missing_ok or self.exists():
            with self._store() as (store, key):
                store.rm_file(key)

    @contextmanager
    def upload(self) -> Iterator[Path]:
        """Yield a local path to write. A store shows an object only once all of it has arrived."""
        with tempfile.TemporaryDirectory() as scratch:
            yield (draft := Path(scratch, "draft"))
            with self._store() as (store, key):
                if not _has_flat_keys(self.uri):
                    store.makedirs(key.rpartition("/")[0], exist_ok=True)
                store.put_file(str(draft), key)

    def _kind(self) -> str | None:
        """fsspec's `exists`, `isfile`, `isdir` and `find` take any failure for an absence."""
        with self._store() as (store, key):
            try:
                return store.info(key)["type"]
            except FileNotFoundError:
                return None

    @contextmanager
    def _store(self) -> Iterator[tuple[Any, str]]:
        with _explained(self):
            store, root = _connect(self.uri)
            store.invalidate_cache()  # other workers write here too
            yield store, "/".join([root.rstrip("/"), *self.parts])


Location = Path | StorePath


def locate(given: str) -> Location:
    if not _URI.match(given):
        return Path(given)
    if given.startswith("file://"):
        return Path(url2pathname(urlsplit(given).path))
    require("fsspec", to="use a URI")
    return StorePath(given)


def entries(folder: Location) -> list[Entry]:
    """List a folder in order. Unlike `glob`, this raises if it cannot."""
    if isinstance(folder, StorePath):
        return folder.entries()
    with os.scandir(folder) as found:
        return sorted((one.name, one.is_dir()) for one in found)


def whole_output(target: Location) -> AbstractContextManager[Path]:
    return atomic_output(target) if isinstance(target, Path) else target.upload()


def protect_source(output: Location, source: Location) -> None:
    """Refuse an output that is, or lies in, the input."""
    if isinstance(output, Path) and isinstance(source, Path):
        protect_inputs(output, [source], is_replaced=False)
    elif f"{output}/".startswith(f"{source}/"):
        raise InputError(f"{output}: this would change {source}, which is an input.")


@contextmanager
def _explained(path: StorePath) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each store's library has errors of its own
        cause = _CREDENTIALS.sub("", f"{type(error).__name__}: {error}")
        raise InputError(f"{path} cannot be used ({cause:.400}).") from None


@functools.cache
def _connect(uri: str) -> tuple[Any, str]:
    """Arrow takes the URIs with its options, and those for which fsspec has no driver installed."""
    import fsspec
    from fsspec.implementations.arrow import ArrowFSWrapper

    has_arrow_options = "?" in uri and not uri.startswith("http")
    if not has_arrow_options:
        try:
            return fsspec.core.url_to_fs(uri)
        except ImportError:
            if not is_installed("pyarrow"):
                raise
    require("pyarrow", to="use this URI")
    from pyarrow.fs import FileSystem

    store, root = FileSystem.from_uri(uri)
    return ArrowFSWrapper(store, skip_instance_cache=True), root


def _has_flat_keys(uri: str) -> bool:
    return urlsplit(uri).scheme in ("s3", "s3a", "gs", "gcs")


class _Raw(io.RawIOBase):
    """The stores' files differ in which of Python's methods they have. All have these."""

    def __init__(self, file: Any, path: StorePath) -> None:
        self._file, self._path = file, path

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(offset, whence)
        return self._file.tell()

    def readinto(self, buffer: Any) -> int:
        with _explained(self._path):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
