import pytest

from tests.synthetic_embeddings import write_recipe


@pytest.fixture
def recipe(tmp_path, monkeypatch):
    """The dev and test vectors, whose files are in the working folder."""
    monkeypatch.chdir(tmp_path)
    return write_recipe(tmp_path, dimensions=8)
