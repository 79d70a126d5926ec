"""Whether a model can do a task, including whether the task has the columns that it reads."""

from bayesdesign.engine.compiled import compile_model
from bayesdesign.errors import InputError
from bayesdesign.model.model import Model
from bayesdesign.model.trial import MissingColumn
from bayesdesign.model.trials import Task


def objection(model: Model, task: Task) -> InputError | None:
    """Why the model cannot do this task, if it cannot. A model that is broken is refused."""
    if found := model.structure.objection_to(task):
        return found
    try:
        compile_model(model, task)
    except MissingColumn as missing:
        return InputError(f"it reads the column {missing.column!r}, which the task lacks.", "Fit it to data with one.")
    return None
