import numpy as np
import pytest
import scipy.fft

from ipdf_core.frontend.spectra import cosine_transform, power_spectra


@pytest.mark.parametrize(("width", "size"), [(200, 256), (400, 512), (512, 512)])
def test_power_spectra_are_scipys(width, size):
    frames, window = np.random.default_rng(0).normal(size=(9, width)), np.hamming(width)
    ours = power_spectra(frames.astype(np.float32), window, size)
    assert ours.dtype == np.float32
    assert ours == pytest.approx(np.abs(scipy.fft.rfft(frames * window, size)) ** 2, 1e-4, 1e-3)


@pytest.mark.parametrize("size", [1, 30, 212])
def test_the_cosine_transform_is_scipys(size):
    right = scipy.fft.dct(np.eye(size), norm="ortho")
    assert cosine_transform(size) == pytest.approx(right, abs=1e-6)
