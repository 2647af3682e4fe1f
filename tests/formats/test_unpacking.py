import io
import stat
import zipfile

import pytest

from ipdf_core.errors import InputError
from ipdf_core.formats import unpacking
from ipdf_core.formats.source import Source


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Source("upload.zip", data.getvalue())


def test_zips_and_plain_files_land_together(tmp_path):
    unpacking.unpack([zipped({"a/": "", "a\\1.wav": "one"}), Source("b/2.wav", b"two")], tmp_path)
    assert [path.read_text() for path in sorted(tmp_path.glob("*/*"))] == ["one", "two"]


@pytest.mark.parametrize("name", ["../out", "a/../../out", "..\\out", "{}/out", "C:\\out"])
def test_nothing_is_written_outside_the_folder(tmp_path, name):
    name = name.format(tmp_path)
    for upload in (zipped({"fine": "x", name: "x"}), Source(name, b"x")):
        with pytest.raises(InputError, match="outside its folder"):
            unpacking.unpack([upload], tmp_path / "upload")
    assert not list(tmp_path.iterdir())


def test_links_are_refused(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InputError, match="is a link"):
        unpacking.unpack([zipped({link: ".."})], tmp_path)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_FILES"])
def test_limits_are_checked_before_writing(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(unpacking, limit, 1)
    with pytest.raises(InputError, match="the limit"):
        unpacking.unpack([zipped({"a": "0" * 1000, "b": ""})], tmp_path)
    assert not list(tmp_path.iterdir())
