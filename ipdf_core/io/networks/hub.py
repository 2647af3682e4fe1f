"""Find the ONNX file that a user means: on disk, or on Hugging Face, where it is looked up once."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from types import ModuleType

from ipdf_core.common.errors import InputError, as_path
from ipdf_core.io.networks.extras import from_extra
from ipdf_core.io.networks.front_ends import configs_of
from ipdf_core.io.networks.onnx_files import weight_files

SUGGESTED = "Wespeaker/wespeaker-voxceleb-resnet34-LM"
HUB_NAME = re.compile(
    r"(?P<name>\w[\w.-]*/\w[\w.-]*)(?<!\.onnx)(?:@(?P<revision>\w[\w.-]*))?(?:/(?P<file>.+\.onnx))?"
)
_LISTED = 12


def downloaded(name: str, revision: str | None, file: str | None) -> tuple[Path, str]:
    """The graph, and OWNER/NAME@COMMIT/FILE, which names it for good."""
    hub = from_extra("huggingface_hub")
    place, revision = f"{name}@{revision}" if revision else name, revision or "main"
    try:
        graph, file = _fetched(hub, name, revision, file, place)
    except InputError:
        raise
    except Exception as error:  # the client's errors share no base with those of its transport
        if not (file and isinstance(kept := _in_cache(hub, name, revision, file), str)):
            raise _unreachable(hub, name, place, error) from error
        graph = Path(kept)
    return graph, f"{name}@{_commit(graph, file)}/{file}"


def only_model(files: Sequence[str], place: str) -> str:
    models = sorted(file for file in files if file.endswith(".onnx"))
    if not models:
        raise InputError(
            f"{place} has no ONNX file. Export the network to ONNX with its maker's script, or use "
            f"{SUGGESTED}."
        )
    if len(models) > 1:
        raise InputError(
            f"{place} has {len(models)} ONNX files: {', '.join(models[:_LISTED])}. Name one, as "
            f"in {place}/{min(models, key=len)}"
        )
    return models[0]


def _fetched(
    hub: ModuleType, name: str, revision: str, file: str | None, place: str
) -> tuple[Path, str]:
    """With its weights and its config. The client asks nothing about a commit's cached files."""
    commit, files = _noted(hub, name, revision) or (
        revision,
        hub.list_repo_files(name, revision=revision),
    )
    if (file := file or only_model(files, place)) not in files:
        raise InputError(f"{place} has no file {file}. Give only {place}, to see which it has.")
    graph, within = Path(hub.hf_hub_download(name, file, revision=commit)), PurePosixPath(file)
    commit = _commit(graph, file)
    for other in [*configs_of(within), *(within.parent / each for each in weight_files(graph))]:
        if str(other) in files:
            hub.hf_hub_download(name, str(other), revision=commit)
    for key in (revision, commit):
        with suppress(OSError):  # a cache that many share may be read-only
            if not _noted(hub, name, key):
                _note(hub, name, key).write_text(json.dumps({"commit": commit, "files": files}))
    return graph, file


def _note(hub: ModuleType, name: str, revision: str) -> Path:
    return (
        hub.cached_assets_path("ipdf-lab", name, revision, assets_dir=hub.constants.HF_ASSETS_CACHE)
        / "files.json"
    )


def _noted(hub: ModuleType, name: str, revision: str) -> tuple[str, list[str]] | None:
    """The cache has only the files that were downloaded, so it cannot say what a name means."""
    with suppress(OSError, ValueError, KeyError):
        note = json.loads(_note(hub, name, revision).read_text())
        return note["commit"], note["files"]
    return None


def _in_cache(hub: ModuleType, name: str, revision: str, file: str) -> object:
    """A path, if another program downloaded it. The client gives other things if not."""
    commit, _ = _noted(hub, name, revision) or (revision, [])
    return hub.try_to_load_from_cache(name, file, revision=commit)


def _commit(graph: Path, file: str) -> str:
    """The cache keeps a file in a folder that is named for its commit."""
    return graph.parents[file.count("/")].name


def _unreachable(hub: ModuleType, name: str, place: str, error: Exception) -> InputError:
    reason = str(error.__cause__ or error).strip().partition("\n")[0]
    cached = Path(hub.constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots")
    kept = sorted(
        f"{name}@{file.relative_to(cached).as_posix()}" for file in cached.rglob("*.onnx")
    )
    instead = "download its ONNX file and give that."
    if kept:
        instead = f"name a file that was downloaded before: {', '.join(kept[:_LISTED])}"
    return InputError(
        f"{place} is not a file here, and could not be downloaded from Hugging Face ({reason}). "
        f"Check the name and the connection, or {instead}"
    )


def find_model(given: Path | str) -> tuple[Path, str]:
    """The file, and its full name on the hub if it came from there.

    It downloads only where `given` is text that has a hub name's form and cannot be a path.
    """
    path = as_path(given, "A network")
    if path.is_dir():
        files = [file.relative_to(path).as_posix() for file in path.rglob("*.onnx")]
        return path.absolute() / only_model(files, str(given)), ""
    if path.is_file():
        return path.absolute(), ""
    named = HUB_NAME.fullmatch(given) if isinstance(given, str) else None
    if named is None or Path(path.parts[0]).exists():
        raise InputError(
            f"There is no network {given}. Give an ONNX file, a folder with one, or a Hugging Face "
            f"name such as {SUGGESTED}."
        )
    return downloaded(**named.groupdict())
