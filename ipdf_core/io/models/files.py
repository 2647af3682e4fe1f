"""Which reader a file of features, statistics or embeddings needs, and which files a folder has."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

import numpy as np

from ipdf_core.common.errors import InputError
from ipdf_core.io.containers import is_container, read_arrays
from ipdf_core.io.corpora.folders import Parts, files_below, places
from ipdf_core.io.models import feature_files, kaldi
from ipdf_core.io.models.named import from_arrays
from ipdf_core.io.models.text import is_table, read_text
from ipdf_core.io.models.utterance import Utterance
from ipdf_core.io.source import Source, confine, shown
from ipdf_core.io.tables.vocabulary import AUDIO
from ipdf_core.io.unpacking import is_archive, unpacked

_SCRIPT = re.compile(
    rb"(\xef\xbb\xbf)?\s*\S++[ \t]+[^\n\0]*(:\d+(\[.*\])?|\||\.ark|\.mat)\s*(\n|$)"
)
_MAIN_SCRIPTS = ("xvector.scp", "ivector.scp", "feats.scp")
_FEWEST_IN_FOLDER = 4  # dimensions: segments and score lists have a few columns of numbers too


@dataclass(frozen=True)
class Files:
    within: Path | None
    notes: list[str]
    in_archive: bool = False

    def read(self, path: Path) -> Iterator[Utterance]:
        """A file of one utterance gives it its own name, and its folder's name as the speaker."""
        source = Source(shown(path, self.within), path)
        if path.is_dir():
            yield from self._folder(path)
        elif is_archive(source) and not self.in_archive:
            with unpacked([source], limited=self.within is not None) as folder:
                yield from Files(folder, self.notes, in_archive=True).read(folder)
        elif (found := self._known(source, path, path.stem)) is not None:
            yield from found
        elif re.search(AUDIO, path.name):
            raise source.error("this is a recording. Train on recordings, or embed them first.")
        elif is_table(source) and (arrays := read_text(source, self.notes)):
            yield from from_arrays(arrays, source, path.stem, self.notes)
        else:
            raise source.error(
                "no features, statistics or embeddings were found. Give a Kaldi archive or script, "
                "HTK files, arrays, a table with a vector a row, or SIDEKIT's or bob's files."
            )

    def _folder(self, root: Path) -> Iterator[Utterance]:
        sources = {
            parts: Source("/".join(parts), confine(root.joinpath(*parts), self.within, parts[-1]))
            for parts in sorted(files_below(root, self.within))
            if parts[-1] != "wav.scp" and not re.search(AUDIO, parts[-1])
        }
        chosen = _data_among(sources)
        abouts = self._places(chosen, shown(root))
        for parts in chosen:
            source, name = sources[parts], PurePath(*parts).with_suffix("").as_posix()
            found = self._known(source, root.joinpath(*parts), name)
            if found is None and not is_table(source):
                raise source.error("it is cut short, or of no known format. Mend or remove it.")
            if found is None and (arrays := read_text(source, self.notes, _FEWEST_IN_FOLDER)):
                found = from_arrays(arrays, source, name, self.notes)
            for utterance in found or ():
                own = utterance.id == name and not utterance.about
                yield replace(utterance, about=abouts.get(parts, {})) if own else utterance

    def _places(self, files: list[Parts], name: str) -> dict[Parts, dict[str, str]]:
        """What its folders say of each file. Where they are unclear, labels must say it."""
        with suppress(InputError):
            if placed := [parts for parts in files if len(parts) > 1]:
                frame, notes = places(placed, name)
                self.notes.extend(notes)
                rows = frame.drop(columns="id").fillna("").to_dict("records")
                return dict(zip(placed, rows, strict=False))
        return {}

    def _known(self, source: Source, path: Path, name: str) -> Iterator[Utterance] | None:
        """None for a file that is of no toolkit's own format."""
        if is_container(source):
            arrays = read_arrays(source)
            if feature_files.holds_features(arrays):
                return feature_files.features(arrays, source, name)
            return from_arrays(arrays, source, name, self.notes)
        if b"<GMMACCS>" in source.head(20) or kaldi.is_binary_array(source):
            return from_arrays(kaldi.read_object(source), source, name, self.notes)
        if kaldi.is_archive(source):
            return (Utterance(*entry) for entry in kaldi.read_archive(source))
        if _SCRIPT.match(source.head()):
            return self._scripted(path)
        frames = feature_files.read_htk(source)
        return None if frames is None else iter([Utterance(name, frames)])

    def _scripted(self, path: Path) -> Iterator[Utterance]:
        """Kaldi keeps every frame in feats.scp, and marks those of speech in vad.scp."""
        script, beside = kaldi.Script(path, self.within), path.with_name("vad.scp")
        marks = None
        if "feat" in path.name and beside.is_file():
            marks = kaldi.Script(beside, self.within)
        for name in script.ids:
            speech = None
            if marks:
                speech = marks[name].ravel() != 0 if name in marks.ids else np.zeros(0, bool)
            yield Utterance(name, script[name], speech=speech)


def _data_among(sources: dict[Parts, Source]) -> list[Parts]:
    """Scripts list what their archives hold. Beside binary data, text is labels or notes."""
    heads = {parts: source.head() for parts, source in sources.items()}
    scripts = [parts for parts, head in heads.items() if _SCRIPT.match(head)]
    for name in _MAIN_SCRIPTS:  # Kaldi keeps other scripts beside these
        if main := [parts for parts in scripts if parts[-1] == name]:
            return [parts for parts in main if len(parts) == min(map(len, main))]
    own = [p for p, source in sources.items() if not is_table(source) or kaldi.is_archive(source)]
    numbers = [
        parts for parts in sources if re.search(rb"\d\0?[.,]\0?\d|\APK|\APAR1", heads[parts])
    ]
    return scripts or own or numbers
