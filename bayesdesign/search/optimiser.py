"""``skopt.gp_minimize`` on the unit cube. This is the only file that knows scikit-optimize.

Its own Gaussian process tunes the kernel on every call, which costs seconds. The one here tunes it now and then.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from skopt import gp_minimize
from threadpoolctl import threadpool_limits

from bayesdesign.model.trials import Array

TUNE_EVERY = 30
TUNING_POINTS = 400


class _Tuned(NamedTuple):
    signal_variance: float
    length_scales: Array
    noise_variance: float


class _Hyperparameters:
    """Shared by the copies of the surrogate that scikit-optimize makes, one per iteration."""

    def __init__(self, dimensions: int) -> None:
        matern = kernels.Matern(np.full(dimensions, 0.7), (0.1, 10), nu=2.5)
        self.kernel = kernels.ConstantKernel(1, (0.05, 20)) * matern + kernels.WhiteKernel(0.1, (1e-4, 2))
        self.points = 0

    def __deepcopy__(self, memo: Any) -> "_Hyperparameters":
        return self

    def update(self, x: Array, y: Array) -> _Tuned:
        """The values for these points. They are tuned again only once enough points have been added."""
        if len(x) >= self.points + min(TUNE_EVERY, max(self.points // 2, 1)):
            rows = np.unique(np.linspace(0, len(x) - 1, TUNING_POINTS).round().astype(int))
            self.kernel, self.points = GaussianProcessRegressor(self.kernel).fit(x[rows], y[rows]).kernel_, len(x)
        return _Tuned(
            self.kernel.k1.k1.constant_value,
            np.atleast_1d(self.kernel.k1.k2.length_scale),
            self.kernel.k2.noise_level,
        )


class _Surrogate(RegressorMixin, BaseEstimator):
    """A Matern 5/2 Gaussian process with the prediction interface that scikit-optimize calls."""

    def __init__(self, hyperparameters: _Hyperparameters) -> None:
        self.hyperparameters = hyperparameters

    def fit(self, x: Any, y: Any) -> "_Surrogate":
        self.x_, self.centre_, self.scale_ = np.asarray(x, float), float(np.mean(y)), float(np.std(y)) or 1.0
        standard = (np.asarray(y) - self.centre_) / self.scale_
        self.signal_, self.lengths_, noise = self.hyperparameters.update(self.x_, standard)
        root = linalg.cholesky(self._covariance(self.x_)[0] + noise * np.eye(len(standard)), lower=True)
        self.whiten_ = linalg.lapack.dtrtri(root, lower=True)[0]
        self.weights_ = self.whiten_.T @ (self.whiten_ @ standard)
        return self

    def _covariance(self, x: Array) -> tuple[Array, Array]:
        """With the observed points; and the factor that turns scaled differences into its gradient."""
        r = np.sqrt(5) * cdist(x / self.lengths_, self.x_ / self.lengths_)
        decay = self.signal_ * np.exp(-r)
        return (1 + r + r * r / 3) * decay, -5 / 3 * (1 + r) * decay

    def predict(
        self, x: Any, return_std: bool = False, return_mean_grad: bool = False, return_std_grad: bool = False
    ) -> Any:
        x = np.asarray(x, float)
        covariance, slope = self._covariance(x)
        mean = self.centre_ + self.scale_ * (covariance @ self.weights_)
        if not return_std:
            return mean
        whitened = covariance @ self.whiten_.T
        sd = np.sqrt(np.maximum(self.signal_ - (whitened**2).sum(axis=1), 1e-12))
        if not return_mean_grad:
            return mean, self.scale_ * sd
        gradient = slope[0][:, None] * (x[0] - self.x_) / self.lengths_**2
        sd_gradient = -(whitened[0] @ self.whiten_) @ gradient / sd[0]
        return mean, self.scale_ * sd, self.scale_ * (self.weights_ @ gradient), self.scale_ * sd_gradient


def explore(function: Callable[[Array], float], dimensions: int, calls: int, seed: int) -> Array:
    """Call a noisy function ``calls`` times, and return the surrogate's mean at each of those points, in order."""
    if dimensions == 0:
        return np.array([function(np.empty(0))])
    surrogate = _Surrogate(_Hyperparameters(dimensions))
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="skopt|sklearn")  # repeated points, and length scales at their bounds
        result = gp_minimize(
            lambda point: function(np.array(point)),
            [(0.0, 1.0)] * dimensions,
            base_estimator=surrogate,
            n_calls=calls,
            n_initial_points=min(calls, max(calls // 5, 5)),
            acq_func="LCB",
            kappa=1.5,
            acq_optimizer="lbfgs",
            n_points=300,
            n_restarts_optimizer=3,
            model_queue_size=1,
            random_state=seed % 2**32,
        )
        return surrogate.fit(result.x_iters, result.func_vals).predict(result.x_iters)
