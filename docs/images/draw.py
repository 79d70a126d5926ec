"""Draw the manual's two pictures: python docs/images/draw.py"""

from pathlib import Path

from matplotlib import pyplot

import bayesdesign as bd
from bayesdesign.report.plots.style import colour, label, legend

HERE = Path(__file__).parent


def headline() -> None:
    result = bd.run("rw_vs_krw")
    figure, axes = pyplot.subplots(1, 3, figsize=(11, 2.7), width_ratios=[1.5, 1, 1], layout="constrained")
    result.plot_scores(ax=axes[0])
    for ax, design in zip(axes[1:], ("backward_blocking", "optimized")):
        result.plot_confusion(design, ax=ax)
    figure.savefig(HERE / "headline.png", dpi=110)


def gallery() -> None:
    hybrid = {"alpha0": 0.6, "eta": 0.3, "kappa": 0.5}
    models = {"rw": {"alpha": 0.2}, "krw": {"log_prior_var": 0, "log_diffusion_var": -6}, "rwph_v": hybrid}
    models |= {"rwph_a": hybrid, "rwph_va": hybrid | {"mix": 0.5}}
    figure, ax = pyplot.subplots(figsize=(8, 3), layout="constrained")
    for i, (name, values) in enumerate(models.items()):
        scenario = {"models": {name: {"use": name, "sampling": values | {"sd": 0}}}}
        data = bd.simulate(scenario | {"designs": {"d": {"notation": "20A+ | 20A- | 20A+"}}}).data
        ax.plot(data.index + 1, data["response"], color=colour(i), label=name)
    label(ax, "20A+ | 20A- | 20A+", "Trial", "Signal")
    legend(ax)
    figure.savefig(HERE / "models.png", dpi=110)


if __name__ == "__main__":
    headline()
    gallery()
