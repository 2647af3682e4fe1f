"""The Augmented models page's synthetic examples, a tab each."""

import numpy as np
import streamlit as st

from ipdf_core.augmented import examples
from ipdf_core.augmented.examples import fisher_comparison, fisher_kernel
from ipdf_core.study.figures import augmented as figures
from pages.widgets.common import address, controls
from pages.widgets.common.shell import show

_ALPHAS = ("mean1", "mean2", "variance1", "variance2")
_RELEVANCES = (0.001, 0.01, 0.1, 1.0, 4.0, 16.0, 64.0)


def density() -> None:
    side, chart = st.columns([1, 2.2], gap="large")
    with side:
        st.caption("The three presets of Layton and Gales' slides")
        with st.container(horizontal=True):
            for preset in examples.SLIDES_ALPHAS:
                label = "α = ({:g}, {:g})".format(*preset).replace("-", "−")
                st.button(label, on_click=_use_preset, args=[preset])
        means = (
            controls.slider("α for the left mean", "mean1", -3.0, 3.0, 1.0, step=0.1),
            controls.slider("α for the right mean", "mean2", -3.0, 3.0, -1.0, step=0.1),
        )
        variances = (
            controls.slider("α for the left log variance", "variance1", -2.0, 1.5, 0.0, step=0.1),
            controls.slider("α for the right log variance", "variance2", -2.0, 1.5, 0.0, step=0.1),
        )
        st.caption(
            "α bends each component without moving its parameters. Above 1 on a variance, that "
            "tail grows without end. The slides do not give their base model; ours is "
            "½ N(−2, 1) + ½ N(2, 1)."
        )
    with chart:
        st.latex(
            r"p(o; \lambda, \alpha) = \frac{1}{\tau}\, \hat p(o; \lambda)\,"
            r"\exp\!\big(\alpha^\top \nabla_\lambda \ln \hat p(o; \lambda)\big)"
        )
        model = examples.augmented_mixture(means, variances)
        normaliser = model.normaliser()
        show(figures.density_figure(model, normaliser), "augmented-density")
        st.caption(f"τ = {np.exp(normaliser.log_tau):.5g}, by quadrature.")


def _use_preset(means: tuple[float, float]) -> None:
    alphas = zip(_ALPHAS, (*means, 0.0, 0.0), strict=True)
    address.choose(**{key: [str(alpha)] for key, alpha in alphas})


def two_classes() -> None:
    with st.spinner("Training the SVM"):
        problem, marked = examples.two_classes(), examples.wrapped_inputs()
    base, svm = problem.errors()
    inputs, fisher, generative = st.columns(3, gap="medium")
    with inputs:
        st.subheader("Input space", anchor=False)
        st.latex(r"o \in \mathbb{R}^{\vphantom{\top}}")
        show(figures.input_figure(problem), "input-space")
        st.caption(
            f"Synthetic points. One Gaussian a class (dashed) gets {base:.1%} of them wrong, and "
            f"the SVM (solid) {svm:.1%}. Both were trained on other points."
        )
    with fisher:
        st.subheader("Fisher score-space", anchor=False)
        st.latex(r"\phi^F = \nabla \ln \hat p(o)^{\vphantom{\top}}")
        show(figures.fisher_figure(problem, marked), "fisher-space")
        st.caption(
            "Under one GMM for both classes, the line wraps around: its modes at ±2, one in each "
            "class, land on the same point. No classifier here can part them."
        )
    with generative:
        st.subheader("Generative score-space", anchor=False)
        st.latex(r"[\ln \hat p_A / \hat p_B,\ \nabla \ln \hat p_A,\ -\nabla \ln \hat p_B]^\top")
        show(figures.generative_figure(problem, marked), "generative-space")
        first, second, _ = problem.boundary.alphas()
        st.caption(
            "The ratio parts those two inputs. The SVM's straight boundary is Bayes' rule for two "
            f"augmented models, with α = {first[0]:.2f} for A and {second[0]:.2f} for B."
        )


def dependence() -> None:
    words, control = st.columns([2.2, 1], gap="large")
    words.markdown(
        "Synthetic sequences either **hold** their sign or **switch** it halfway. Any one frame "
        "looks the same in both classes, so two-state left-to-right HMMs can only guess. Their "
        "derivatives depend on state posteriors, which see the whole sequence."
    )
    noise = controls.slider("Noise (standard deviation)", "noise", 0.1, 1.0, 0.3, control, step=0.1)
    st.latex(
        r"\nabla_{\mu_j} \ln \hat p(O) = \sum_t P(q_t = j \mid O)\, \Sigma_j^{-1} (o_t - \mu_j)"
    )
    left, right = st.columns(2, gap="large")
    clips = examples.dependent_clips(noise)
    show(figures.sequences_figure(clips), "sequences", left)
    with right, st.spinner("Training in three score-spaces"):
        outcomes = examples.dependence_outcomes(clips)
    show(figures.errors_figure(outcomes), "dependence-errors", right)
    st.caption(
        "300 sequences train and 300 others test. Second derivatives add the covariance between "
        "two frames' states: the diagonal of the Hessian, or all of it."
    )


def link() -> None:
    words, control = st.columns([2.2, 1], gap="large")
    words.markdown(
        "The two papers meet here. Take the UBM's Fisher score-space for the means, divide by the "
        "length and whiten it. Its inner product is the `fisher` comparison, as the relevance "
        "factor *r* goes to zero."
    )
    chosen = controls.steps("Relevance factor", _RELEVANCES, "link_relevance", 4.0, control)
    st.latex(
        r"\lambda_c \Sigma_c^{-1} d_c = \frac{N_c}{T}\, \Sigma_c^{-1} \frac{F_c - N_c m_c}{N_c + r}"
        r"\ \xrightarrow{\ r \to 0\ }\ \frac{1}{T} \nabla_{m_c} \ln \hat p(O)"
    )
    ubm, utterances = examples.synthetic_speakers()
    kernel = fisher_kernel(ubm, utterances)
    scores = {each: fisher_comparison(ubm, utterances, each) for each in _RELEVANCES}
    gaps = [np.abs(each - kernel).max() / kernel.max() for each in scores.values()]
    left, right = st.columns(2, gap="large")
    show(figures.agreement_figure(kernel, scores[chosen]), "agreement", left)
    show(figures.gap_figure(_RELEVANCES, gaps, chosen), "gap", right)
    st.caption(
        f"{len(utterances)} synthetic utterances. One axis comes from forward-backward "
        "derivatives, and the other from the scorer that Compare systems uses."
    )
