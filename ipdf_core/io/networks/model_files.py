"""Find the ONNX file that a user means: a file, a folder's, or a Hugging Face model's."""

from pathlib import Path

from ipdf_core.common.errors import InputError, as_path
from ipdf_core.io.networks.hub import HUB_NAME, SUGGESTED, downloaded, only_model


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
