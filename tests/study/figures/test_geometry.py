import numpy as np
import pytest

from ipdf_core.lessons.geometry import projections
from ipdf_core.study.figures.geometry import orthogonal_figure


@pytest.mark.parametrize("degrees", [0, 20, 50])
def test_each_drawn_ellipse_just_touches_u(degrees):
    example = projections(2, 0.3, 0.8, degrees)
    normal = [-example.nuisance[1], example.nuisance[0]]
    ellipses = [trace for trace in orthogonal_figure(example).data if trace.fill == "toself"]
    heights = [(np.column_stack([e.x, e.y]) @ normal).min() for e in ellipses]
    assert heights == pytest.approx([0, 0], abs=0.005)
