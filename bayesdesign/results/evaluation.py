"""The result of run and evaluate."""

from functools import partial
from typing import Any

from bayesdesign.errors import InputError
from bayesdesign.files.documents import to_yaml
from bayesdesign.report.numbers import shown
from bayesdesign.report.pages import planning
from bayesdesign.report.plots import designs, estimates, scores
from bayesdesign.report.plots.style import Axes
from bayesdesign.results.base import Files, Result, drawn_on, pick
from bayesdesign.scenario.scenario import OPTIMIZED
from bayesdesign.scoring.validity import ERROR_RATES, goal_at, inflated_rates
from bayesdesign.simulation.context import Document


class Evaluation(Result):
    """Designs scored on goals. A plot's design is by default the optimised one or else the first, as is its goal."""

    make_page = planning.page

    @property
    def designs(self) -> Document:
        """Design -> goal -> its value, interval and details."""
        return self["designs"]

    @property
    def optimized(self) -> Document:
        """The search's winner, as it is written in a scenario."""
        return self["descriptions"][pick("search", None, [OPTIMIZED] if "search" in self.document else [])]["design"]

    @property
    def scenario(self) -> Document:
        """The resolved scenario, with the search's winner among its designs in place of the search."""
        scenario = {key: value for key, value in self["scenario"].items() if key != "search"}
        return scenario | {"designs": {name: about["design"] for name, about in self["descriptions"].items()}}

    @property
    def cheapest(self) -> list[Document]:
        """Each cheapest study that a sweep found, as a scenario of its own."""
        return [each["scenario"] for each in self.document.get("sweep", {}).get("cheapest", ()) if each["study"]]

    def require_recommendation(self) -> None:
        """Refuse to go on with the study that this run arrived at, if its error rate is too high."""
        goals, answers = self["scenario"]["goals"], self.document.get("sweep", {}).get("cheapest", ())
        if OPTIMIZED not in self.designs and len(self.cheapest) == 1:
            cell = next(each["study"] for each in answers if each["study"])
            scored = [(cell, goal_at(goals[cell["goal"]], cell))]
        else:
            scored = [(score, goals[name]) for name, score in self.designs[self._design(None)].items()]
        for score, goal in scored:
            for key in inflated_rates(score, goal):
                problem = f"this run recommends no study: it gives {ERROR_RATES[key]} in {shown(score[key])}."
                raise InputError(problem, "Change the study, or name a design with --design to export it anyway.")

    def _own_files(self) -> Files:
        for i, scenario in enumerate(self.cheapest, 1):
            name = "cheapest.yaml" if len(self.cheapest) == 1 else f"cheapest-{i}.yaml"
            yield name, to_yaml(scenario, "A cheapest study that reaches the sweep's target.")
        if "search" in self.document:
            yield "optimized.yaml", to_yaml(self.scenario, f"The search's winner is the design `{OPTIMIZED}`.")

    def _design(self, design: str | None) -> str:
        return pick("design", design, sorted(self.designs, key=lambda name: name != OPTIMIZED))

    def _score(self, design: str | None, goal: str | None, key: str) -> Document:
        goals = self.designs[self._design(design)]
        return goals[pick(f"goal with {key}", goal, (name for name, score in goals.items() if key in score))]

    def confusion(self, design: str | None = None, goal: str | None = None) -> Any:
        """A DataFrame of counts, with a row per true model and a column per selected model."""
        import pandas as pd

        return pd.DataFrame(self._score(design, goal, "confusion")["confusion"]).T.rename_axis(
            index="true", columns="selected"
        )

    def plot_scores(self, goal: str | None = None, ax: Axes | None = None) -> Axes:
        """A goal's value on every design, with intervals."""
        goal = pick("goal", goal, self["scenario"]["goals"])
        values, measure = planning.goal_scores(self.designs, goal), planning.axis_label(self.document, goal)
        return drawn_on(
            ax, partial(scores.by_design, scores=values, goal=goal, measure=measure), (5.5, 1.3 + 0.35 * len(values))
        )

    def plot_confusion(self, design: str | None = None, goal: str | None = None, ax: Axes | None = None) -> Axes:
        """A confusion matrix."""
        panel = partial(scores.confusion, score=self._score(design, goal, "confusion"), name=self._design(design))
        return drawn_on(ax, panel, (4.2, 3.2))

    def plot_design(self, design: str | None = None, show: str = "p_us", ax: Axes | None = None) -> Axes:
        """A design's ``p_cs`` or ``p_us`` by stage, or a sample ``sequence``."""
        name, show = self._design(design), pick("view", show, ("p_cs", "p_us", "sequence"))
        draw: Any = designs.sequence if show == "sequence" else partial(designs.stages, key=show, alone=True)
        return drawn_on(ax, partial(draw, about=self["descriptions"][name], name=name), (5.5, 2.2))

    def plot_responses(
        self, design: str | None = None, model: str | None = None, cue: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """The fitted models' mean response to a trial type on every trial, when ``model`` is true."""
        about = self["descriptions"][self._design(design)]
        model = pick("model", model, about["_curves"]["models"])
        kind = pick("trial type", cue, about["_curves"]["models"][model]["true"])
        return drawn_on(ax, partial(designs.responses, about=about, model=model, kind=kind))

    def plot_statistic(self, design: str | None = None, goal: str | None = None, ax: Axes | None = None) -> Axes:
        """A power goal's statistic against its cut-off."""
        return drawn_on(
            ax, partial(estimates.statistic, score=self._score(design, goal, "_samples"), name=self._design(design))
        )

    def plot_recovery(
        self, parameter: str | None = None, design: str | None = None, goal: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """A parameter's true against its estimated values."""
        rows = self._score(design, goal, "recovery")["recovery"]["parameters"]
        parameter = pick("parameter", parameter, rows)
        return drawn_on(ax, partial(estimates.recovery, row=rows[parameter], parameter=parameter), (3.6, 3.2))

    def _searched(self) -> list[str]:
        return planning.searched_goals(self.document) if "search" in self.document else []

    def plot_search(self, goal: str | None = None, ax: Axes | None = None) -> Axes:
        """A goal's value along the search."""
        goal = pick("searched goal", goal, self._searched())
        return drawn_on(
            ax,
            partial(scores.search, history=self["search"]["history"], goal=goal, final=self.designs[OPTIMIZED][goal]),
        )

    def plot_trade_off(self, x: str | None = None, y: str | None = None, ax: Axes | None = None) -> Axes:
        """Two goals against each other, over the designs that the search tried."""
        x = pick("searched goal", x, self._searched())
        y = pick("second searched goal", y, (goal for goal in self._searched() if goal != x))
        history, required = self["search"]["history"], self["search"]["requirements"]
        return drawn_on(
            ax, partial(scores.trade_off, history=history, x=x, y=y, won=self.designs[OPTIMIZED], required=required)
        )

    def plot_sweep(self, panel: str | None = None, ax: Axes | None = None) -> Axes:
        """A sweep's heat map or curve. ``panel`` is its title, which starts with the goal's name."""
        panels = planning.sweep_panels(self.document) if "sweep" in self.document else {}
        return drawn_on(ax, panels[pick("sweep panel", panel, panels)])

    def plot_robustness(self, goal: str | None = None, ax: Axes | None = None) -> Axes:
        """A goal's value on every design under each truth."""
        goal = pick("goal under other truths", goal, self["scenario"]["goals"] if "robustness" in self.document else ())
        return drawn_on(ax, planning.robustness_panel(self.document, goal))
