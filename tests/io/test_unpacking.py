import io
import stat
import tarfile
import zipfile

import pytest

from ipdf_core.common.errors import InputError
from ipdf_core.io import unpacking
from ipdf_core.io.source import Source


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


def tarred(*members, mode="w:gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, kind in members:
            member = tarfile.TarInfo(name)
            member.type, member.size = kind, len(name) * (kind == tarfile.REGTYPE)
            archive.addfile(member, io.BytesIO(name.encode()))
    return data.getvalue()


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_tars_are_unpacked(tmp_path, mode):
    tar = tarred(("./", tarfile.DIRTYPE), ("./a/12:30.wav", tarfile.REGTYPE), mode=mode)
    unpacking.unpack([Source("upload", tar)], tmp_path)
    assert (tmp_path / "a/12:30.wav").read_text() == "./a/12:30.wav"


@pytest.mark.parametrize(
    ("member", "cause"),
    [
        (("../out", tarfile.REGTYPE), "outside its folder"),
        (("link", tarfile.SYMTYPE), "is a link"),
        (("link", tarfile.LNKTYPE), "is a link"),
        (("pipe", tarfile.FIFOTYPE), "a device"),
    ],
)
def test_a_tar_holds_only_plain_files_of_its_own(tmp_path, member, cause):
    with pytest.raises(InputError, match=cause):
        unpacking.unpack([Source("a.tgz", tarred(member))], tmp_path / "upload")
    assert not list(tmp_path.iterdir())


def test_a_tar_cut_short_is_not_taken_for_whole(tmp_path):
    members = [(name, tarfile.REGTYPE) for name in "ab"]
    for data in (tarred(*members, mode="w")[:1024], tarred(*members)[:-4]):
        with pytest.raises(InputError, match=r"^a\.tar: .*cut short"):
            unpacking.unpack([Source("a.tar", data)], tmp_path)


def test_a_workbook_is_not_unpacked(tmp_path):
    unpacking.unpack([Source("m.xlsx", zipped({"[Content_Types].xml": ""}).content)], tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["m.xlsx"]
