"""Named arrays from npy, npz, HDF5 and MATLAB files. Nothing is unpickled, no link is followed."""

import io
import math
import struct
import zipfile
import zlib
from typing import IO, Any

import numpy as np

from ipdf_core.common.arrays import Array
from ipdf_core.common.errors import InputError
from ipdf_core.io.source import Source, check_size

MAX_ARRAYS = 2_000_000
_HDF5 = b"\x89HDF\r\n\x1a\n"
PICKLES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_PICKLE = (
    "it holds a pickle, and pickles are never loaded. Save plain arrays with numpy.savez, and any "
    "text in them with dtype=str."
)


def is_container(source: Source) -> bool:
    return source.head().startswith((_HDF5, b"\x93NUMPY", b"PK\x03\x04", b"MATLAB", *PICKLES))


def is_hdf5(source: Source) -> bool:
    head = source.head()
    return _HDF5 in (head[:8], head[512:520])  # MATLAB 7.3 puts its own header first


def names_its_arrays(source: Source) -> bool:
    """HDF5 or MATLAB, as BOSARIS and SIDEKIT keep scores and keys."""
    return is_hdf5(source) or source.head().startswith(b"MATLAB ")


def read_arrays(source: Source) -> dict[str, Array]:
    """Members of groups and structs are named "outer/inner". A lone array is named "array"."""
    head = source.head()
    if head.startswith(PICKLES):
        raise source.error(_PICKLE)
    try:
        with source.open() as raw:
            stream = raw if isinstance(raw, io.BufferedReader) else io.BytesIO(source.buffer())
            if is_hdf5(source):
                arrays = _hdf5(stream, source)
                transpose = head.startswith(b"MATLAB")  # which stores columns first
                return {name: array.T if transpose else array for name, array in arrays.items()}
            if head.startswith(b"MATLAB"):
                return _matlab(stream, source)
            if head.startswith(b"PK"):
                return _npz(stream, source)
            return {"array": _npy(stream, source)}
    except InputError:
        raise
    except Exception as error:  # each library has its own many errors for a damaged file
        raise source.error(f"the file is damaged or cut short ({error}). Save it again.") from error


def numeric(array: Array, what: str, source: Source) -> Array:
    if array.dtype.kind not in "fiub" or not np.isfinite(array).all():
        raise source.error(f"not all of its {what} are finite numbers. Export them again.")
    return array


def strings(array: Array) -> list[str]:
    return [_text(item).strip() for item in array.ravel().tolist()]


def _text(item: object) -> str:
    if isinstance(item, np.ndarray):  # one of MATLAB's cells
        return "".join(strings(item))
    raw = item if isinstance(item, bytes) else str(item).encode(errors="backslashreplace")
    return raw.decode(errors="backslashreplace")


def _npy(stream: IO[bytes], source: Source) -> Array:
    old = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
    shape, _, dtype = header(stream)
    if dtype.hasobject:
        raise source.error(_PICKLE)
    check_size(source.name, math.prod(shape) * max(dtype.itemsize, 1))
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _npz(stream: IO[bytes], source: Source) -> dict[str, Array]:
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        if any(member.filename.endswith(".pkl") for member in members):
            raise source.error(_PICKLE)
        if not all(member.filename.endswith(".npy") for member in members):
            raise source.error("this zip is not an npz of arrays. Unpack it, and give its files.")
        check_size(source.name, sum(member.file_size for member in members))
        return {m.filename[:-4]: _npy(archive.open(m), source) for m in members}


def _hdf5(stream: IO[bytes], source: Source) -> dict[str, Array]:
    import h5py

    with h5py.File(stream, "r") as file:
        links: list[tuple[str, Any]] = []
        file.visititems_links(lambda name, link: links.append((name, link)))
        if len(links) > MAX_ARRAYS:
            raise source.error(f"it holds more than {MAX_ARRAYS:,} arrays. Split it.")
        elsewhere = source.error("it points to data in other files. Save it with its data inside.")
        if any(isinstance(link, h5py.ExternalLink) for _, link in links):
            raise elsewhere
        arrays, size = {}, 0
        for name, link in links:
            if isinstance(link, h5py.HardLink) and isinstance(item := file[name], h5py.Dataset):
                if item.external or item.is_virtual:
                    raise elsewhere
                size += math.prod(item.shape or ()) * max(item.dtype.itemsize, 1)
                check_size(source.name, size + math.prod(item.chunks or ()))
                arrays[name] = np.asarray(item[()])
        own = {name: array for name, array in arrays.items() if not name.startswith("#refs#")}
        for name, array in own.items():
            if array.size and isinstance(array.flat[0], h5py.Reference):  # MATLAB's cells of text
                cells = (arrays[file[cell].name.lstrip("/")] for cell in array.flat)
                own[name] = np.array(
                    [cell.astype("<u2").tobytes().decode("utf-16-le") for cell in cells], object
                )
        return own


def _matlab(stream: IO[bytes], source: Source) -> dict[str, Array]:
    from scipy.io import loadmat
    from scipy.sparse import issparse

    check_size(source.name, _matlab_size(stream))
    arrays: dict[str, Any] = {}
    for name, value in loadmat(stream).items():
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            arrays |= {f"{name}/{part}": value[part].item() for part in value.dtype.names}
        elif not name.startswith("__"):
            arrays[name] = value
    for name, value in arrays.items():
        if issparse(value):
            check_size(source.name, math.prod(value.shape) * value.dtype.itemsize)
            value.check_format(full_check=True)
            arrays[name] = value.toarray()
    return {name: np.asarray(value) for name, value in arrays.items()}


def _matlab_size(stream: IO[bytes]) -> int:
    """What a version 5 file unpacks to: each compressed element begins by declaring it."""
    order = "<" if stream.read(128)[-2:] == b"IM" else ">"
    total = 0
    while tag := stream.read(8):
        kind, size = struct.unpack(order + "II", tag)
        end = stream.tell() + size
        if kind == 15:
            inner = zlib.decompressobj().decompress(stream.read(min(size, 4096)), 8)
            size = struct.unpack(order + "II", inner)[1]
        total += size
        stream.seek(end)
    stream.seek(0)
    return total
