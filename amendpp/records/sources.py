"""Files and streams that users bring, behind one type."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from amendpp.errors import InputError
from amendpp.files import StrPath

MAX_DOCUMENT_BYTES = 200 * 2**20
"""The most that is read into memory at once. Tables and zips stream, so they may be larger."""
_MAX_ZIP_RATIO = 200


class Source(NamedTuple):
    """A name, and a way to read the bytes from their start as often as needed."""

    name: str
    open: Callable[[], IO[bytes]]
    path: Path | None = None

    @classmethod
    def of(cls, source: "Source | StrPath") -> "Source":
        """The source for a path."""
        if isinstance(source, Source):
            return source
        path = Path(source)
        if path.is_fifo() or path.is_char_device():
            with path.open("rb") as stream:
                return cls.of_stream(str(path), stream)
        return cls(str(path), lambda: path.open("rb"), path)

    @classmethod
    def of_stream(cls, name: str, stream: IO[bytes]) -> "Source":
        """The source for a pipe, held in memory: a draft is never copied to disk."""
        return cls.of_bytes(name, _read_limited(name, stream))

    @classmethod
    def of_bytes(cls, name: str, data: bytes) -> "Source":
        """The source for a file's content."""
        return cls(name, lambda: io.BytesIO(data))

    @property
    def suffix(self) -> str:
        """The name's extension, in lower case."""
        return PurePath(self.name).suffix.lower()

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Open as bytes. A failure to read becomes an error that names the file."""
        try:
            with self.open() as stream:
                yield stream
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read: {error.strerror or error}") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"{self.name}: a damaged or truncated zip ({error})") from None
        except UnicodeDecodeError:
            raise InputError(f"{self.name}: not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')") from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Open as text, with line endings as they are."""
        with self.binary() as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")

    def head(self, size: int) -> bytes:
        """The first bytes."""
        with self.binary() as stream:
            return stream.read(size)

    def read_bytes(self) -> bytes:
        """All the bytes."""
        with self.binary() as stream:
            return _read_limited(self.name, stream)

    def read_text(self) -> str:
        """All the text."""
        with self.binary() as stream:
            return _read_limited(self.name, stream).decode("utf-8-sig")


def open_zip(source: Source) -> zipfile.ZipFile:
    """Open an archive, refusing one that is damaged, encrypted, or unpacks out of all proportion."""
    with source.binary() as stream:  # for its messages: the archive's own stream must outlive this function
        members = zipfile.ZipFile(stream).infolist()
    unpacked, packed = sum(member.file_size for member in members), sum(member.compress_size for member in members)
    if unpacked > max(_MAX_ZIP_RATIO * packed, 2**24):
        raise InputError(f"{source.name}: unpacks to more than {_MAX_ZIP_RATIO} times its size, which no real one does")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{source.name}: the zip is encrypted; unpack it first")
    return zipfile.ZipFile(source.path or source.open())


def _read_limited(name: str, stream: IO[bytes]) -> bytes:
    data = bytearray()
    while chunk := stream.read(2**20):
        data += chunk
        if len(data) > MAX_DOCUMENT_BYTES:
            raise InputError(f"{name}: larger than the limit of {MAX_DOCUMENT_BYTES // 2**20} MB")
    return bytes(data)
