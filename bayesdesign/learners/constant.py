"""No learning in a conditioning task: the prediction is always 0, so responses vary around the intercept."""

from typing import Any

from bayesdesign.model.trials import Array, Task

response = "gaussian"
parameters: dict[str, tuple[float, float]] = {}


def initial(p: Any, task: Task) -> float:
    return 0.0


def predict(p: Any, value: float, cues: Array) -> float:
    return value


def update(p: Any, value: float, cues: Array, choice: None, us: float) -> float:
    return value
