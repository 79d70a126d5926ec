"""What every goal says about itself. Each file in goals/ defines one subclass of ``Goal``."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from pydantic import PrivateAttr

from bayesdesign.analysis.hypothesis import Hypothesis
from bayesdesign.errors import InputError, under
from bayesdesign.goals.base.evaluator import Evaluator, GoalInputs, studies_of
from bayesdesign.goals.base.results import GoalResult, Summary
from bayesdesign.spec import limits
from bayesdesign.spec.base import Spec, validate
from bayesdesign.spec.models import PopulationSettings, Priors
from bayesdesign.spec.study import Study

S = TypeVar("S", bound=GoalResult)
ResultClass = type[GoalResult]


@dataclass(frozen=True)
class Account(Generic[S]):
    """What a goal's methods sentences are written from."""

    subject: str  # opens the first sentence, as in "The goal power"
    result: S  # on any one design
    models: Sequence[str]  # the scenario's
    simulations: int
    evidence: str  # the analysis's measure of it
    drawn: Callable[[str, Priors], str]  # a model and some sampling priors -> a clause that states them
    pooled: bool = False  # whether the analysis estimates a study's people together
    computed_in_format: int = 3  # an earlier format's figures came from that format's methods


class Attendance(NamedTuple):
    """So many people each do the design so many times."""

    people: int
    sessions: int


class Goal(Spec):
    """A goal's settings. A subclass has the field ``type: Literal["its_name"]``, and its docstring describes it."""

    if TYPE_CHECKING:
        type: str

    example: ClassVar[dict[str, Any]]
    """Small settings for a scenario with the models rw and krw, which the contract test runs."""
    example_study: ClassVar[dict[str, Any] | None] = None
    """That scenario's study, if the goal needs one."""
    result_class: ClassVar[ResultClass]
    """What its evaluator returns."""
    position: ClassVar[int] = 100
    """Its place in lists of goals. Equals go by name."""
    function_keys: ClassVar[tuple[str, ...]] = ()
    """The settings that name a user's function, which its evaluator finds in ``GoalInputs.functions``."""
    _study: Study | None = PrivateAttr(None)  # the scenario's, if the goal uses it

    @abstractmethod
    def evaluator(self, inputs: GoalInputs) -> Evaluator:
        """What computes its result. A goal that does not suit the setting raises an InputError."""

    @abstractmethod
    def measure(self) -> str:
        """What its value is, as a phrase that follows "the"."""

    def quantity(self) -> str:
        """The same without the sizes of sample and effect, for a plot in which those vary."""
        return self.measure()

    @abstractmethod
    def methods(self, account: Account[Any]) -> Iterator[str]:
        """Sentences on who was simulated, what was tested, and what counted as a success."""

    def hypothesis(self, models: Sequence[str]) -> Hypothesis | None:
        """The test that it plans, if it is one. ``models`` are the scenario's. ``fit`` runs it on real data."""
        return None

    @property
    def uses_study(self) -> bool:
        """Whether it takes its people from the scenario's study."""
        return False

    @property
    def is_hierarchical(self) -> bool:
        """Whether it is a test that fits a population to every simulated study."""
        return False

    def among(self, study: Study | None, goals: Mapping[str, "Goal"]) -> Self:
        """The goal as it stands in a scenario with this study and these goals. Most need neither."""
        return self

    def in_study(self, study: Study) -> Self:
        """The goal if the scenario's study were this one."""
        bound = self.model_copy()
        bound._study = study if self.uses_study else None
        return bound

    def headcount(self) -> int:
        """The people in one study."""
        return self._study.headcount if self._study else getattr(self, "participants", None) or 1

    def attendance(self) -> Attendance:
        """Who comes to one study, which is what it costs."""
        sessions = self._study.sessions if self._study else ()
        return Attendance(self.headcount(), sessions=len(sessions) or 1)

    def resized(self, people: int) -> dict[str, Any]:
        """The settings that change when a sweep asks for this many participants."""
        return {"participants": people} if "participants" in type(self).model_fields and not self.uses_study else {}

    def with_participants(self, people: int | None) -> Self:
        """The goal at that sample size, if it has one. None changes nothing."""
        if people is None:
            return self
        if self._study:
            with under("study", from_top=True):
                return self.in_study(self._study.resized(people))
        return validate(type(self), self.document() | self.resized(people))

    def group_sizes(self) -> dict[str, int]:
        """How its people are divided, if they are."""
        groups = self._study.groups if self._study else {}
        return {name: group.participants for name, group in groups.items()}

    def with_effect_times(self, factor: float) -> Self:
        """The goal with the true effect that it declares multiplied by a factor, if it declares one."""
        return self

    def resizing_note(self) -> str | None:
        """A methods sentence on what ``resized`` does, if it is not obvious."""
        return None

    def nominal_rate(self) -> float | None:
        """The error rate that its test or rule claims. A goal whose result has an error rate must have one."""
        return None

    def weakest_model(self, result: Summary) -> str | None:
        """The model in ``result.by_model`` whose value must reach a target, if the overall value will not do."""
        return None

    def target_note(self) -> str | None:
        """A methods sentence on what ``weakest_model`` means for a sweep's target."""
        return None

    def simulated_models(self, models: Sequence[str]) -> list[str]:
        """Which of the scenario's models make its data."""
        return list(models)

    def fitted_models(self, models: Sequence[str]) -> list[str]:
        """Which of the scenario's models it fits."""
        return self.simulated_models(models)

    def compared_models(self, models: Sequence[str]) -> list[str]:
        """Which of the scenario's models it selects among. Such a goal also simulates models from outside them."""
        return []

    def group_settings(self) -> Mapping[str, PopulationSettings]:
        """What it has under ``groups``. One with a ``use`` is written out from that declaration when it is loaded."""
        return {}

    def populations(self) -> list[Priors]:
        """For each population that it draws, the sampling priors that replace the model's own."""
        return [{}]


def evaluator_for(goal: Goal, inputs: GoalInputs) -> Evaluator:
    """The goal's evaluator, unless it needs too many people."""
    evaluator = goal.evaluator(inputs)
    parts = {(cohort, size * studies.count) for studies in studies_of([evaluator]) for cohort, size in studies.sizes}
    in_studies = sum(people for _, people in parts)
    people = max(sum(need.people for need in evaluator.needs(False)), in_studies)
    if people > limits.SIMULATED_PEOPLE:
        remedy = f"The limit is {limits.SIMULATED_PEOPLE:,}. Lower simulations or participants."
        raise InputError(f"it needs {people:,} simulated people.", remedy)
    return evaluator
