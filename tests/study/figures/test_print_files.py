import io
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager
from PIL import Image

from ipdf_core.common.errors import InputError
from ipdf_core.evaluation.costs import PRESETS
from ipdf_core.evaluation.curve import INFINITE, Curve
from ipdf_core.study.figures import curves
from ipdf_core.study.figures.print_files import PLOTS, print_file
from tests.synthetic_trials import synthetic

COST = PRESETS["voxsrc"]
AWKWARD = r"_a $\frac{x}$ <b>"
SYSTEMS = [synthetic(AWKWARD, speakers=8), synthetic("plain", speakers=8, separation=2)]


@pytest.fixture
def poppler(require, tmp_path):
    require(shutil.which("pdffonts"), "no Poppler: install poppler-utils")

    def run(tool, pdf, *options):
        (tmp_path / "figure.pdf").write_bytes(pdf)
        command = [tool, tmp_path / "figure.pdf", *options]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    return run


@pytest.mark.parametrize("plot", PLOTS)
@pytest.mark.slow
def test_a_pdf_is_one_column_of_vectors_with_its_fonts_and_its_scope(plot, poppler):
    pdf = print_file(SYSTEMS, plot, "pdf", COST, by=["room"], scope="Only sex = f.")
    assert float(re.search(r"Page size: +([\d.]+)", poppler("pdfinfo", pdf))[1]) == 226.8
    fonts = poppler("pdffonts", pdf).splitlines()[2:]
    assert fonts and all("TrueType" in font and " yes yes " in font for font in fonts)
    assert b"/Subtype /Image" not in pdf
    text = " ".join(poppler("pdftotext", pdf, "-").split())
    assert all(words in text for words in (AWKWARD, "room 1", "Only sex = f. By room."))
    assert ("voxsrc" in text) == (plot in ("det", "bayes"))


def test_long_names_stay_on_the_sheet(poppler):
    named = [replace(SYSTEMS[0], name=f"{number}" + "W" * 70) for number in range(5)]
    pdf = print_file(named, "det", "pdf", COST, scope="M" * 200)
    boxes = poppler("pdftotext", pdf, "-bbox", "-")
    assert boxes.count("W") >= 350
    height = float(re.search(r'height="([\d.]+)"', boxes)[1])
    for axis, end in (("x", 226.8), ("y", height)):
        edges = [float(at) for at in re.findall(rf'{axis}M..="(-?[\d.]+)"', boxes)]
        assert min(edges) >= 0 and max(edges) <= end


def test_png_and_svg_are_dark_on_white_and_need_no_font():
    image = Image.open(io.BytesIO(print_file(SYSTEMS, "det", "png", COST)))
    assert (image.width, image.getpixel((0, 0))) == (1890, (255, 255, 255, 255))
    assert image.convert("L").getextrema()[0] == 0
    svg = print_file(SYSTEMS, "det", "svg", COST)
    assert b"<text" not in svg
    assert svg == print_file(SYSTEMS, "det", "svg", COST)


def test_curves_of_one_colour_differ_in_their_dashes():
    named = [replace(SYSTEMS[0], name=str(number)) for number in range(8)]
    svg = print_file(named, "det", "svg", COST, colours=dict.fromkeys("01234567", "#123456"))
    assert len(set(re.findall(rb'style="([^"]*stroke: #123456; stroke-width: 1.1)', svg))) == 8


def test_a_letter_comes_from_any_installed_font_that_has_it(tmp_path, monkeypatch):
    letter = "\U00011f04"  # of the Kawi script, which few fonts have
    named = [replace(SYSTEMS[0], name=f"a {letter}")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [*map(str, tmp_path.iterdir())])
    (tmp_path / "damaged.ttf").write_text("no font")
    with pytest.raises(InputError, match=f"No installed font has the letters {letter}"):
        print_file(named, "det", "pdf", COST)
    font, names = FontBuilder(1000), [".notdef", "a"]
    font.setupGlyphOrder(names)
    font.setupCharacterMap({ord(letter): "a"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    font.setupHorizontalMetrics(dict.fromkeys(names, (600, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Synthetic", "styleName": "Regular", "psName": "Synthetic"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "synthetic.ttf")
    assert b"+Synthetic" in print_file(named, "det", "pdf", COST)


def test_too_many_curves_are_refused():
    with pytest.raises(InputError, match="16 curves"):
        print_file([replace(SYSTEMS[0], name=str(n)) for n in range(17)], "det", "pdf", COST)


def test_histograms_follow_weights_and_infinite_ratios_leave_the_axis_alone():
    weighted = Curve.of([1, 3, INFINITE], [0, 2], [3, 1, 1], [1, 1])
    limits = curves.score_range(weighted)
    assert limits == pytest.approx((-0.09, 3.09))
    _, targets, nontargets = curves.histograms(weighted, limits)
    assert np.allclose(targets[targets > 0], [60, 20]) and nontargets.sum() == 100
