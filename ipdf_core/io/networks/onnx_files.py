"""An ONNX model on disk: its graph, any files that hold its weights, and a session to run them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePath
from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.common.memo import Memo, file_state
from ipdf_core.io.networks.extras import from_extra

_MAX_BYTES = 2**31
_EXTERNAL = "location"  # the key under which a tensor names its file
_NOT_ONNX = (
    "is not an ONNX model that onnxruntime can load. A PyTorch checkpoint must be exported with "
    "its maker's script first, and a download must be whole."
)
_sessions = Memo(2)


@dataclass(frozen=True)
class OnnxFiles:
    paths: tuple[Path, ...]  # the graph first
    states: tuple[object, ...]  # from before they were read
    sha256: str  # of all their bytes, in that order


def files_of(graph: Path) -> OnnxFiles:
    """As they are now. They are read again only if one has changed."""
    files = _read(graph)
    if files.states != tuple(map(file_state, files.paths)):
        _read.cache_clear()
        return _read(graph)
    return files


def session_of(files: OnnxFiles) -> Any:
    return _sessions.get(files, partial(_loaded, files))


def _loaded(files: OnnxFiles) -> Any:
    """Loaded by path: given bytes, onnxruntime would look for weights in the working folder."""
    runtime, graph = from_extra("onnxruntime"), files.paths[0]
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # recordings run side by side, a core each
    options.enable_mem_pattern = False  # a plan for each length would only pile up
    options.log_severity_level = 4
    try:
        return runtime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors share no narrower base
        weights = "".join(f", with {path.name}," for path in files.paths[1:2])
        raise InputError(f"{graph}{weights} {_NOT_ONNX}") from error


def weight_files(graph: Path) -> list[str]:
    """The files that the graph keeps its weights in, from its own folder."""
    if graph.stat().st_size >= _MAX_BYTES:
        raise InputError(
            f"{graph} is over 2 GB, which is more than an ONNX file can hold. Export it again, "
            "with its weights in a file of their own."
        )
    if _EXTERNAL.encode() not in (content := graph.read_bytes()):
        return []
    onnx = from_extra("onnx")
    try:
        names = sorted(set(_locations(onnx.load_model_from_string(content))))
    except Exception as error:
        raise InputError(f"{graph} {_NOT_ONNX}") from error
    for name in names:
        if PurePath(name).anchor or ".." in PurePath(name).parts:
            raise InputError(
                f"{graph} takes weights from {name}, outside its own folder. Export it again, "
                "with its weights beside it."
            )
    return names


def _locations(message: Any) -> Iterator[str]:
    """Tensors lie in the graph, but also in its nodes, subgraphs and functions."""
    for field, value in message.ListFields():
        if field.name == "external_data":
            yield from (entry.value for entry in value if entry.key == _EXTERNAL)
        elif field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _locations(part)


@lru_cache(maxsize=8)
def _read(graph: Path) -> OnnxFiles:
    first, weights = file_state(graph), [graph.parent / name for name in weight_files(graph)]
    states, digest = (first, *map(file_state, weights)), hashlib.sha256()
    for path in (graph, *weights):
        if not path.is_file():
            raise InputError(
                f"{graph} keeps its weights in {path}, which is not there. Put that file back."
            )
        with path.open("rb") as file:
            for block in iter(partial(file.read, 2**20), b""):
                digest.update(block)
    return OnnxFiles((graph, *weights), states, digest.hexdigest())
