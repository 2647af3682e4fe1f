"""The libraries that only networks need."""

from importlib import import_module
from types import ModuleType

from ipdf_core.common.errors import InputError


def from_extra(module: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f'Networks need {module}. In the checkout, run: pip install ".[network]"'
        ) from None
