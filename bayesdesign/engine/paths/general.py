"""Any response: its traced log-probability, with the outer product of each trial's gradient as the curvature."""

from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from bayesdesign.engine.fields import TYPE, variable
from bayesdesign.engine.llvm import Switch
from bayesdesign.engine.paths.path import Fit, Path, Sums, Totals
from bayesdesign.engine.programs import Signals, scored_choice
from bayesdesign.engine.symbols import differentiate
from bayesdesign.engine.traced import traced


class General(Path):
    def signals(self) -> Switch:
        return Switch(TYPE, Signals.of(self.equations).cases)

    def totals(self, fit: Fit) -> Totals:
        pairs = list(combinations_with_replacement(range(fit.count), 2))
        cases = []
        for loglik in fit.bind(Signals.of(self.equations).bound(self.equations.response.log_probability)):
            slopes = [traced(differentiate([loglik], tangents)[0]) for tangents in fit.tangents]
            sums = Sums()
            sums.of("value", -traced(loglik))
            for j, slope in enumerate(slopes):
                sums.of(f"gradient{j}", -slope)
            for i, j in pairs:
                sums.of(f"curvature{i},{j}", slopes[i] * slopes[j])
            cases.append(sums.case())

        def total(name: str) -> Any:
            return variable(name) if any(name in case for case in cases) else np.float64(0)

        inputs = range(fit.count)
        curvature = [[total(f"curvature{min(i, j)},{max(i, j)}") for j in inputs] for i in inputs]
        gradient = [total(f"gradient{j}") for j in inputs]
        return Totals([Switch(scored_choice(self.equations), cases)], total("value"), gradient, curvature)
