"""Which front end a network was trained with: as its user, its file or its config says.

Both makers use Kaldi's filterbanks less their mean. WeSpeaker has Hamming windows and samples up to
32,768, and 3D-Speaker has Povey windows and samples up to 1. sherpa-onnx's metadata gives them as
`framework`, `sample_rate` and `normalize_samples`. If nothing else shows the maker, the names of
the network's input and output may. Where the sources are silent or disagree, the user is asked.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any, TypeVar

from ipdf_core.common.errors import InputError, Remedy
from ipdf_core.frontend.audio import RATES
from ipdf_core.frontend.cepstra import Filterbank
from ipdf_core.io.networks.extras import from_extra

Where = TypeVar("Where", bound=PurePath)

FRONT_ENDS = {
    "wespeaker": Filterbank("hamming", full_scale=32768),
    "3d-speaker": Filterbank("povey", full_scale=1),
}
# The names that each maker's export script gives to the input and the output.
_EXPORTS = {("feats", "embs"): "wespeaker", ("feature", "embedding"): "3d-speaker"}
_CONFIGS = ("config.yaml", "configuration.json", "preprocessor_config.json")
# A key in one of those, and the maker whose toolkit writes it. 3D-Speaker publishes on ModelScope.
_MAKERS = {
    "dataset_args.fbank_args.num_mel_bins": "wespeaker",
    "feature_extractor_type": "wespeaker",
    "feature_extractor.args.mean_nor": "3d-speaker",
    "model.model_config.fbank_dim": "3d-speaker",
}
_RATE_KEYS = (
    *("sample_rate", "sampling_rate", "dataset_args.resample_rate"),
    *("feature_extractor.args.sample_rate", "model.model_config.sample_rate"),
)
_FILTER_KEYS = (
    *("num_mel_bins", "dataset_args.fbank_args.num_mel_bins"),
    *("feature_extractor.args.n_mels", "model.model_config.fbank_dim"),
)
# Settings that would make another front end than `Filterbank` is, with the value that it has.
_FIXED = {
    "dataset_args.frontend": "fbank",
    "dataset_args.fbank_args.frame_length": "25",
    "dataset_args.fbank_args.frame_shift": "10",
    "dataset_args.cmvn": "true",
    "dataset_args.cmvn_args.norm_mean": "true",
    "dataset_args.cmvn_args.norm_var": "false",
    "feature_extractor.obj": "speakerlab.process.processor.fbank",
    "feature_extractor.args.mean_nor": "true",
    "feature_extractor_type": "wespeakerfeatureextractor",
    "fbank_centering_span": "none",
    "feature_normalize_type": "global-mean",
}
_WHY = "and a wrong one gives poor vectors without any error."


@dataclass(frozen=True)
class FrontEndChoice:
    """What the user says of the front end. It overrules the files."""

    maker: str | None = None
    rate: int | None = None

    def __post_init__(self) -> None:
        if self.maker is not None and self.maker not in FRONT_ENDS:
            raise InputError(
                f"There is no front end {self.maker!r}. Choose from {', '.join(FRONT_ENDS)}."
            )
        if self.rate is not None and self.rate not in RATES:
            raise InputError(f"A network's rate is in hertz, such as 16000, not {self.rate!r}.")


class UnknownFrontEnd(InputError):
    """Nothing settles the maker or the rate."""


def configs_of(graph: Where) -> list[Where]:
    """Where a config may be: beside the model, or beside its folder onnx, as on the hub."""
    folders = [graph.parent, *[graph.parent.parent] * (graph.parent.name == "onnx")]
    return [folder / name for folder in folders for name in _CONFIGS]


def front_end_of(graph: Path, session: Any, filters: int, choice: FrontEndChoice) -> Filterbank:
    metadata = session.get_modelmeta().custom_metadata_map  # sherpa-onnx writes it
    sources = {path.name: _config(path) for path in configs_of(graph) if path.is_file()}
    sources[graph.name] = dict(_flat(metadata))
    _check_runnable(graph, sources, filters)

    ends = session.get_inputs()[0].name, session.get_outputs()[-1].name
    makers = _said(sources, "framework") or {
        _MAKERS[key]: name for name, config in sources.items() for key in _MAKERS if key in config
    }
    maker = choice.maker or _agreed(makers or {_EXPORTS.get(ends, ""): graph.name})
    if maker not in FRONT_ENDS:
        choices = " or ".join(FRONT_ENDS)
        raise UnknownFrontEnd(
            f"{graph.name} does not show which front end it was trained with, {_WHY}",
            Remedy(
                f"If it is from {choices}, say which with --network-front-end.",
                f"If it is from {choices}, choose that as its front end.",
            ),
        )
    rates = {rate: name for rate, name in _said(sources, *_RATE_KEYS).items() if rate.isdecimal()}
    if (rate := choice.rate or int(_agreed(rates) or 0)) not in RATES:
        found = "".join(f" {name} says {rate}." for rate, name in rates.items())
        raise UnknownFrontEnd(
            f"The sample rate that {graph.name} was trained at is not known, {_WHY}{found}",
            Remedy(
                "Put its config.yaml beside it, or give --network-rate: 16000 for most networks, "
                "and 8000 for those of telephone speech.",
                "Put its config.yaml beside it, or choose its rate: 16000 for most networks, and "
                "8000 for those of telephone speech.",
            ),
        )
    usual = FRONT_ENDS[maker]
    scale = {"0": 32768, "1": 1}.get(metadata.get("normalize_samples"), usual.full_scale)
    return replace(usual, rate=int(rate), filters=filters, full_scale=scale)


def _check_runnable(graph: Path, sources: Mapping[str, Mapping[str, str]], filters: int) -> None:
    for key, usual in (_FIXED | dict.fromkeys(_FILTER_KEYS, str(filters))).items():
        for value, name in _said(sources, key).items():
            if value != usual and not value.startswith("<"):  # 3D-Speaker's <name> of another key
                raise InputError(
                    f"{name} gives {key} as {value}, but {graph.name} can be run here only with "
                    f"{usual}. Move away any config of another model, or make the vectors with "
                    "the network's own toolkit and import them."
                )


def _said(sources: Mapping[str, Mapping[str, str]], *keys: str) -> dict[str, str]:
    """Each value that these keys have, with the name of a file that gives it."""
    return {config[key]: name for name, config in sources.items() for key in keys if key in config}


def _agreed(said: Mapping[str, str]) -> str:
    return next(iter(said)) if len(said) == 1 else ""


def _config(path: Path) -> dict[str, str]:
    """Empty for a file of that name which no speaker toolkit wrote."""
    yaml = from_extra("yaml")
    try:
        content = path.read_bytes()
        # BaseLoader builds no objects, whatever tags the file has.
        tree = (
            json.loads(content) if path.suffix == ".json" else yaml.load(content, yaml.BaseLoader)
        )
        config = dict(_flat(tree))
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise InputError(
            f"{path}, which may describe the network beside it, is damaged. Mend it, or move it."
        ) from error
    config.pop("framework", None)  # ModelScope's is pytorch
    return config if config.keys() & {*_MAKERS, *_FIXED} else {}


def _flat(tree: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Such as ("dataset_args.cmvn", "true")."""
    if isinstance(tree, Mapping):
        for name, branch in tree.items():
            yield from _flat(branch, f"{key}.{name}" if key else name)
    elif not isinstance(tree, list):
        yield key, str(tree).lower()
