"""Settings that may be written as a number, a list or rows of lists."""

from functools import reduce
from operator import or_
from typing import Annotated, Any

from pydantic import Discriminator, Tag


def _form(value: Any) -> str:
    """Which of a setting's forms was meant, so that a fault is explained in its terms."""
    if not isinstance(value, list | tuple):
        return "number"
    return "rows" if value and isinstance(value[0], list | tuple) else "list"


def either(**forms: Any) -> Any:
    """The union of these forms. A value in any other is held against the first."""
    tagged = [Annotated[kind, Tag(form)] for form, kind in forms.items()]
    meant = Discriminator(lambda value: _form(value) if _form(value) in forms else next(iter(forms)))
    return Annotated[reduce(or_, tagged), meant]
