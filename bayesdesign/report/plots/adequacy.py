"""The data against simulations from a fitted model."""

from bayesdesign.fitting.adequacy_records import ModelCheck
from bayesdesign.fitting.residuals import PARTS
from bayesdesign.report.plots.style import BLUE, GREY, Axes, colour, label, legend, marker, plain


def residual_curves(ax: Axes, check: ModelCheck, model: str) -> None:
    """Each cue's mean residual through the experiment, over the band that the model allows."""
    ax.axhline(0, color=GREY, lw=0.8)
    for i, (cue, curve) in enumerate(check.curves.items()):
        ax.fill_between(curve.part, curve.low, curve.high, color=colour(i), alpha=0.18, lw=0)
        ax.plot(curve.part, curve.observed, marker=marker(i), color=colour(i), ms=3.5, lw=1.2, label=plain(cue, 14))
    ax.set_xticks(range(1, PARTS + 1))
    label(ax, f"{model}: residuals by cue", "Part of the experiment", "Mean residual (SDs)")
    legend(ax)


def distribution(ax: Axes, check: ModelCheck, model: str) -> None:
    """The histogram of the responses, and that of the simulated ones."""
    histogram = check.histogram
    ax.stairs(histogram.observed, histogram.edges, fill=True, color=GREY, alpha=0.5, label="data")
    ax.stairs(histogram.simulated, histogram.edges, color=BLUE, lw=1.5, label="simulated")
    label(ax, f"{model}: responses", "Response", "Share of responses")
    legend(ax)
