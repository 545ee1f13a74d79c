"""Logistic regressions on subsets of the variables, with bounds on their neighbours."""

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from ..means.glm import log_likelihood, solve_glm
from .fits import Fit, Subset, SubsetFits


class LogisticFits(SubsetFits):
    """Logistic regression for an outcome of zeros and ones.

    The bounds come from convex duality. Take any probabilities whose residuals are orthogonal to
    a model's columns: twice their total entropy is at most that model's deviance. One linearized
    Newton step from the current fit gives such probabilities, and a bound that is nearly exact.
    """

    def __init__(self, design: np.ndarray, owner: np.ndarray, outcome: np.ndarray) -> None:
        super().__init__(design, owner, outcome)
        self.design, self.outcome = np.asfortranarray(design), outcome
        self.squares, self.peaks = self.design**2, np.abs(design).max(axis=0)

    def fit(self, subset: Subset, near: Fit | None = None) -> Fit:
        self.count += 1
        columns, inverse, entangled = self._basis(subset)
        basis = (inverse.T @ self.design[:, columns].T).T  # orthonormal, so Newton is stable
        start = np.zeros(len(columns)) if near is None else self._predictor(near) @ basis
        if self._deviance(basis @ start) > self.rows * np.log(4):  # worse than tossing a coin
            start = np.zeros(len(columns))
        position = solve_glm(basis, self.outcome, "logit", start)
        predictor = basis @ position
        weighted = basis * self._root_weights(expit(predictor))[:, None]
        root = lapack.dtrtri(lapack.dpotrf(weighted.T @ weighted)[0])[0]
        deviance = self._deviance(predictor)
        return Fit(subset, columns, inverse @ position, deviance, inverse @ root, entangled)

    def after_adding(self, fit: Fit, variables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        risk = expit(self._predictor(fit))
        root = self._root_weights(risk)
        scores, small_step = self._score_tests(fit, variables, risk)
        # A small step gains at most twice its score statistic, which rules out most variables.
        bounds, gained = fit.deviance - 2 * scores, np.ones(len(variables), dtype=int)
        close = ~small_step | (scores > 0.45 * scores.max())
        risks, gained[close] = self._explained(
            self.design, root[:, None], (self.outcome - risk) / root, fit, variables[close]
        )
        risks = risk[:, None] + root[:, None] * risks
        valid = (risks.min(axis=0) > -1e-9) & (risks.max(axis=0) < 1 + 1e-9)
        bounds[close] = valid * self._entropy_bound(risks)
        return bounds, gained

    def after_dropping(self, fit: Fit, variables: np.ndarray) -> np.ndarray:
        risk = expit(self._predictor(fit))[:, None]
        steps = fit.inverse_root @ (fit.inverse_root.T @ self._forces(fit, variables))
        shifts = (-steps.T @ self.design[:, fit.columns].T).T
        # A shortened step also gives a bound, so go only as far as stays between 0 and 1.
        reach = np.maximum((shifts * risk).max(axis=0), (shifts * (risk - 1)).max(axis=0))
        shifts *= risk * (1 - risk)
        shifts /= np.maximum(reach, 1)
        shifts += risk
        return np.maximum(self._entropy_bound(shifts), fit.deviance)

    def _score_tests(
        self, fit: Fit, variables: np.ndarray, risk: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each new column's score statistic, and whether its step moves no log odds by over 1."""
        weights = self._root_weights(risk) ** 2
        new = np.searchsorted(self.owner, variables)
        crossed = (self.design[:, fit.columns].T * weights) @ self.design
        shared = fit.inverse_root.T @ crossed[:, new]
        total = (weights @ self.squares)[new]
        information = total - (shared**2).sum(axis=0)
        plain = (self.widths[variables] == 1) & (information > 1e-4 * total)
        slopes = ((self.outcome - risk) @ self.design)[new]
        steps = np.divide(slopes, information, out=np.zeros(len(new)), where=plain)
        peaks = self.peaks[new] + self.peaks[fit.columns] @ np.abs(fit.inverse_root @ shared)
        return slopes * steps, plain & (np.abs(steps) * peaks < 1)

    def _predictor(self, fit: Fit) -> np.ndarray:
        return self.design[:, fit.columns] @ fit.coefficients

    def _deviance(self, predictor: np.ndarray) -> float:
        return -2 * log_likelihood(predictor, self.outcome, "logit")

    @staticmethod
    def _root_weights(risk: np.ndarray) -> np.ndarray:
        return np.sqrt(risk * (1 - risk) + 1e-14)

    @staticmethod
    def _entropy_bound(risks: np.ndarray) -> np.ndarray:
        yes = np.clip(risks, 1e-15, 1 - 1e-15, out=risks)
        total = np.einsum("ij,ij->j", yes, np.log(yes))
        no = np.subtract(1, yes, out=yes)
        return -2 * (total + np.einsum("ij,ij->j", no, np.log(no)))
