"""A scenario together with everything that it refers to."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from bayesdesign.analysis.extensions import Extensions, extended
from bayesdesign.designs.build import Materials, build
from bayesdesign.designs.design import Design
from bayesdesign.designs.schedule import InOwnUnits, Schedule, check_measurement
from bayesdesign.engine.compiled import compile_model
from bayesdesign.errors import InputError, require_known, under
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs
from bayesdesign.goals.base.goal import evaluator_for
from bayesdesign.model.learner import Learner
from bayesdesign.model.model import Model
from bayesdesign.model.response import Response
from bayesdesign.model.scale import scale_factor_for
from bayesdesign.model.table import RT
from bayesdesign.model.trials import Task, TaskFacts
from bayesdesign.scenario.scenario import Generator, Scenario, Truth
from bayesdesign.simulation.scaling import require_own_units, scaled, undivided_models
from bayesdesign.spec.designs import Measurement
from bayesdesign.spec.study import Study


@dataclass(frozen=True)
class StudySetup:
    """``scenario`` has every model's priors written out. The mappings hold what its paths and names stand for.

    ``facts``, ``data_scale_factor`` and ``divided`` are what ``on`` has settled.
    """

    scenario: Scenario
    learners: Mapping[str, Learner]  # by `use`
    responses: Mapping[str, Response]  # by `response`
    materials: Materials
    functions: Mapping[str, Callable[..., Any]]  # by `function`
    truth: Truth = field(default_factory=Truth)
    facts: TaskFacts = field(default_factory=TaskFacts)
    data_scale_factor: float | None = None
    divided: Task | None = None  # the task, if its outcomes are divided by a unit
    extensions: Mapping[str, Extensions] = field(default_factory=dict)  # by model, while its claims are challenged

    def on(self, task: Task, scale_factor: float | None = None) -> "StudySetup":
        """The study with its models and generators settled for a task.

        ``scale_factor`` is that of real responses. From then on the study fits and simulates in their units.
        """
        scale_factor = scale_factor or self.data_scale_factor
        divided = task if task.unit != 1 else None
        if (task.facts, scale_factor, divided) == (self.facts, self.data_scale_factor, self.divided):
            return self
        return replace(self, facts=task.facts, data_scale_factor=scale_factor, divided=divided)

    @cached_property
    def models(self) -> dict[str, Model]:
        """The models as they are fitted to real data, or else each to its own simulated people."""
        return {name: self.fitted(name, name) for name in self._declared}

    def fitted(self, name: str, generator: str) -> Model:
        """A model as it is fitted to a generator's people. As with real data, those responses set the scale factor."""
        factor = self.scale_factor(generator if generator in self._declared else name)
        with under("models", name):
            if self._declared[name].learner.in_outcome_units and factor < self.scale_factor(name) / 10:
                problem = f"it predicts the outcomes in their own units, and {generator}'s responses are far smaller."
                raise InputError(problem, f"Use a rival such as fixed_rate, or raise {generator}'s sampled slope.")
            return self._settled(name, self._declared[name]).with_scale_factor(factor)

    def scale_factor(self, generator: str) -> float:
        """How much wider the stock priors of the intercept, slope and sd are than for responses of about 1."""
        return self.data_scale_factor or (1.0 if self.scenario.scale == "as_written" else self._sampled[generator])

    @cached_property
    def _sampled(self) -> dict[str, float]:
        """The scale factor for each model's largest responses, under its own sampling prior or a goal's."""
        factors = {}
        for name, model in self._declared.items():
            task = self.divided
            signal = task.unit if task and undivided_models({name: model}, task) else 1.0
            factors[name] = scale_factor_for(max(each.response_size(signal) for each in self._as_sampled(name)))
        return factors

    def _as_sampled(self, name: str) -> Iterator[Model]:
        """A model with its own sampling priors, and with each change that a goal makes to its responses' size."""
        yield (model := self._declared[name])
        in_units = model.structure.expanded(model.response.in_response_units)
        for label, goal in self.scenario.goals.items():
            for priors in goal.populations() if name in goal.simulated_models(list(self._declared)) else ():
                changes = {key: prior for key, prior in model.structure.by_condition(priors).items() if key in in_units}
                with under("goals", label):
                    changed = model.resampled(changes)
                yield changed

    def _settled(self, name: str, model: Model) -> Model:
        settled = model.settled(self.facts)
        if not self.data_scale_factor or model.learner.in_outcome_units:
            return settled
        return settled.in_units(self.data_scale_factor / self._sampled.get(name, 1.0))

    @cached_property
    def _declared(self) -> dict[str, Model]:
        models = {}
        for name, entry in self.scenario.models.items():
            with under("models", name):
                require_known("model file", entry.use, self.learners, ["use"])
                declared = Model.declare(self.learners[entry.use], self.responses, entry)
                require_own_units(declared, self.scenario)
                models[name] = extended(declared, self.extensions.get(name, ()))
        return models

    @cached_property
    def generators(self) -> dict[str, Model]:
        """The models that make the data, which differ from the fitted ones under another truth."""
        generators = dict(self.models)
        for name, generator in self.truth.models.items():
            with under("models", name):
                generators[name] = self._settled(name, self._generator(name, generator))
        if measurement := self.truth.measurement:
            for name, model in generators.items():
                own = self.truth.models.get(name, Generator()).non_learners
                stated = measurement.non_learners if own is None else own
                if stated is not None or model.sampling.non_learners is None:
                    generators[name] = model.with_non_learners(stated or 0.0)
        return {name: model.noisier(self.truth.noise) for name, model in generators.items()}

    def non_learners(self, model: Model) -> float:
        """Their share among a model's people: its population's own, or else the planned one."""
        return model.sampling.share_of_non_learners(self.scenario.measurement.non_learners)

    def _generator(self, name: str, generator: Generator) -> Model:
        if generator.use is None and name not in self.models:
            raise InputError(f"{name!r} is not among the scenario's models.", "Say which model it is, with `use`.")
        learner = self.learners[generator.use or self.scenario.models[name].use]
        layers = [] if generator.use else [self.scenario.models[name]]
        return Model.declare(learner, self.responses, *layers, generator)

    @property
    def measurement(self) -> Measurement:
        """What is measured, in truth."""
        return self.truth.measurement or self.scenario.measurement

    def changed(self, **parts: Any) -> "StudySetup":
        """The same setup with some of the scenario's parts replaced."""
        return replace(self, scenario=self.scenario.model_copy(update=parts))

    def with_participants(self, people: int | None) -> "StudySetup":
        """The same setup with that sample size in every goal that has one. None changes nothing."""
        if people is None:
            return self
        goals = {}
        for name, goal in self.scenario.goals.items():
            with under("goals", name):
                goals[name] = goal.with_participants(people)
        with under("study"):
            return self.changed(goals=goals, study=self.scenario.study and self.scenario.study.resized(people))

    def with_study(self, study: Study) -> "StudySetup":
        """The same setup with another study under its hypotheses."""
        return self.changed(
            study=study, goals={name: goal.in_study(study) for name, goal in self.scenario.goals.items()}
        )

    def schedule(self, design: Design) -> Schedule:
        """A design, ready to draw from."""
        schedule = build(design, self.scenario.measurement, self.materials)
        if isinstance(schedule, InOwnUnits):
            schedule = scaled(schedule, self.scenario)
        check_measurement(schedule.task, self.measurement)
        self._check_occasions(design)
        self.check_deadline()
        return schedule

    def check_deadline(self) -> None:
        """Refuse a deadline that no model would meet, or whose timeouts a model of reaction times would ignore."""
        if not self.measurement.deadline:
            return
        timed = [model.response for model in self._declared.values() if RT in model.response.columns]
        if not timed:
            remedy = "Use a response such as diffusion, or give the share of missed choices under measurement.missed."
            raise InputError("no model has reaction times.", remedy, ("measurement", "deadline"))
        for response in timed:
            if not response.log_survival:
                problem = f"the response {response.name} does not say how likely a timeout is."
                raise InputError(problem, "Give it log_survival(p, values, time).", ("measurement", "deadline"))

    def _check_occasions(self, design: Design) -> None:
        if self.measurement.ratings and not any(each.score_rating for each in self.responses.values()):
            remedy = "Use a response such as scr+rating. If ratings are the only measure, write `responses` here."
            raise InputError("no model has ratings as a second measure.", remedy, ("measurement", "ratings"))
        if self.scenario.measurement.responses and design.limits and design.limits.min_scored:
            problem = "min_scored cannot be kept when the response is taken on only some trials."
            raise InputError(problem, "Remove it, or remove measurement.responses.", ("limits", "min_scored"))

    def evaluators(
        self,
        task: Task,
        goals: list[str],
        simulations: int,
        seed: int,
        summary_only: bool = False,
        with_null: bool = True,
        approximate: Container[str] = (),
    ) -> dict[str, Evaluator]:
        """These goals' evaluators, with every model that they need checked on the task.

        Those under ``approximate`` need only rank designs.
        """
        setup = self.on(task)
        inputs = GoalInputs(
            setup.models,
            setup.generators,
            self.functions,
            task,
            simulations,
            seed,
            summary_only=summary_only,
            non_learners=self.scenario.measurement.non_learners,
            with_null=with_null,
            analysis=self.scenario.analysis,
        )
        evaluators = {}
        for name in goals:
            with under("goals", name):
                evaluators[name] = evaluator_for(
                    self.scenario.goals[name], replace(inputs, approximate=name in approximate)
                )
        for need in (need for evaluator in evaluators.values() for need in evaluator.needs(True)):
            for name, model in [
                (need.cohort.name, need.cohort.generator),
                *((m, setup.models[m]) for m in need.fitted),
            ]:
                with under("models", name):
                    compile_model(model, task)
        return evaluators
