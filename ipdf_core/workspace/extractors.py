"""The extractors by name, and the form in which a workspace stores one."""

from typing import Any

from ipdf_core.common.errors import InputError
from ipdf_core.frontend.extractor import Extractor
from ipdf_core.frontend.features import Cepstra
from ipdf_core.io.networks.network import Network

EXTRACTORS: dict[str, type[Extractor]] = {kind.name: kind for kind in (Cepstra, Network)}


def saved(extractor: Extractor) -> dict[str, Any]:
    return {"name": extractor.name, "settings": extractor.settings()}


def restored(stored: dict[str, Any]) -> Extractor:
    if stored["name"] not in EXTRACTORS:
        raise InputError(f"There is no extractor {stored['name']!r} here. Upgrade IPDF Lab.")
    return EXTRACTORS[stored["name"]].restored(stored["settings"])
