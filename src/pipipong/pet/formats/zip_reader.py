"""Lists a zip with `zipfile`, but unpacks entries itself.

`zipfile` stops at the size that a header claims, so it could not tell a bomb from a damaged file.
"""

import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pipipong.base.i18n import tr, translatable
from pipipong.pet.formats.container import CHUNK_BYTES, MAX_FILES, MAX_ZIP_BYTES, Entry, is_junk, too_large, unreadable
from pipipong.pet.model.findings import Code, Finding, RefusedError

MAX_LISTING_BYTES = 3 * 2**20
"""Of the central directory, which `zipfile` reads whole. It is room for 5,000 files with long names and junk."""
ENCRYPTED = translatable("The entry is encrypted.")
OTHER_METHOD = translatable("The entry is compressed with a method other than deflate.")
_LOCAL_HEADER = struct.Struct("<4s22xHH")
_ENCRYPTED_FLAG, _UTF8_NAME = 0x1, 0x800
_BEST_DEFLATE_RATIO = 1040


class _Listing(io.FileIO):
    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_LISTING_BYTES:
            raise too_many_files(Path(str(self.name)).name)
        return super().read(size)


def too_many_files(name: str) -> RefusedError:
    message = tr("It holds more than {limit} files.", limit=MAX_FILES)
    return RefusedError(Finding(Code.SIZE_LIMIT, name, message, tr("Leave out what the pet does not need.")))


class ZipReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._size = path.stat().st_size
            if self._size > MAX_ZIP_BYTES:
                raise too_large(path.name, MAX_ZIP_BYTES)
            with _Listing(path) as stream, zipfile.ZipFile(stream) as archive:
                listed = archive.infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, struct.error) as error:
            raise self._damaged(path.name, error) from None
        except OSError as error:
            raise unreadable(path.name, error) from None
        # Entries can share their data, so that a small file takes hours to read while producing nothing.
        if sum(info.compress_size for info in listed if info.compress_size <= self._size) > MAX_ZIP_BYTES:
            raise too_large(path.name, MAX_ZIP_BYTES)
        self.entries = [self._entry(info) for info in listed]
        if sum(not entry.name.endswith("/") and not is_junk(entry.name) for entry in self.entries) > MAX_FILES:
            raise too_many_files(path.name)

    def _entry(self, info: zipfile.ZipInfo) -> Entry:
        name, danger = _name(info), None
        if info.flag_bits & _ENCRYPTED_FLAG:
            danger = tr(ENCRYPTED)
        elif stat.S_IFMT(info.external_attr >> 16) not in (0, stat.S_IFREG, stat.S_IFDIR):
            danger = tr("The entry is a link or a device.")
        ratio = 1 if info.compress_type == zipfile.ZIP_STORED else _BEST_DEFLATE_RATIO
        plausible = info.file_size <= min(info.compress_size, MAX_ZIP_BYTES) * ratio
        plausible &= info.compress_size <= 2 * info.file_size + 1024
        return Entry(name, info.file_size, partial(self._chunks, name, info), danger, plausible)

    def _chunks(self, name: str, info: zipfile.ZipInfo) -> Iterator[bytes]:
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            remedy = tr("Zip it again with default settings.")
            raise RefusedError(Finding(Code.ARCHIVE_INVALID, name, tr(OTHER_METHOD), remedy))
        if info.compress_size > self._size:
            raise self._damaged(name, tr("it ends too soon"))
        length = checksum = 0
        try:
            with self._path.open("rb", buffering=0) as stream:
                packed = _packed_chunks(stream, info)
                for chunk in packed if info.compress_type == zipfile.ZIP_STORED else _inflated(packed):
                    # Past its declared size it is refused anyway, and a bomb is counted faster without the sum.
                    if (length := length + len(chunk)) <= info.file_size:
                        checksum = zlib.crc32(chunk, checksum)
                    yield chunk
        except (zlib.error, struct.error, EOFError, ValueError, OverflowError, OSError) as error:
            raise self._damaged(name, error) from None
        if (length, checksum) != (info.file_size, info.CRC):
            raise self._damaged(name, tr("wrong checksum or length"))

    @staticmethod
    def _damaged(name: str, detail: object) -> RefusedError:
        message = tr("This is not a whole zip file ({detail}).", detail=detail)
        return RefusedError(Finding(Code.ARCHIVE_INVALID, name, message, tr("Download or export it again.")))


def _packed_chunks(stream: BinaryIO, info: zipfile.ZipInfo) -> Iterator[bytes]:
    stream.seek(info.header_offset)
    signature, name_length, extra_length = _LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))
    local_name = stream.read(name_length + extra_length)[:name_length]
    # Another tool might go by this name, and see other files than we have checked.
    if signature != b"PK\3\4" or local_name != _raw_name(info):
        raise ValueError(tr("its two headers disagree"))
    left = info.compress_size
    while left:
        if not (chunk := stream.read(min(left, CHUNK_BYTES))):
            raise EOFError(tr("it ends too soon"))
        left -= len(chunk)
        yield chunk


def _inflated(packed: Iterator[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    for data in packed:
        if inflater.eof:
            return
        while not inflater.eof and (chunk := inflater.decompress(data, CHUNK_BYTES)):
            data = inflater.unconsumed_tail
            yield chunk


def _raw_name(info: zipfile.ZipInfo) -> bytes:
    return info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437")


def _name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 names without the flag that says so, and Chinese Windows writes GBK."""
    for encoding in ("utf-8", "gbk"):
        try:
            return _raw_name(info).decode(encoding)
        except UnicodeError:
            continue
    return info.orig_filename
