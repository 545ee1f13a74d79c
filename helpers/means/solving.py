"""Find a mean model's parameters, or say why the data do not determine them."""

import math

import numpy as np

from ..estimate import NotIdentifiedError
from ..links import get_link
from .design import Design
from .glm import solve_glm

# Rounding error is about 1e-16 times the condition number, so this keeps six digits or so.
LARGEST_CONDITION = 1e10


def orthonormalize(design: Design) -> tuple[np.ndarray, np.ndarray]:
    """Orthonormal columns that span the design matrix, and the matrix that takes it to them."""
    n, p = design.matrix.shape
    if p > n:
        raise NotIdentifiedError(
            f"{design.formula!r} has {p} parameters, which {n} people cannot determine. "
            "Use fewer terms."
        )
    scale = np.abs(design.matrix).max(axis=0)  # so that units do not matter
    scale[scale == 0] = 1
    basis, singular, directions = np.linalg.svd(design.matrix / scale, full_matrices=False)
    rank = int((singular > singular[0] / LARGEST_CONDITION).sum())
    if rank < p:
        involved = np.flatnonzero(np.abs(directions[rank:]).max(axis=0) > 1e-6)
        raise NotIdentifiedError(
            f"The design of {design.formula!r} has {p} columns but rank {rank}: these data cannot "
            f"tell apart the terms {[design.names[j] for j in involved[:8]]}, or not within "
            "rounding error. Look for a redundant term, a constant column or a combination of "
            "levels that nobody has. For high powers, use fit_polynomial or poly(A, degree)."
        )
    return basis, directions.T / singular / scale[:, None]


def solve(basis: np.ndarray, outcome: np.ndarray, link: str) -> np.ndarray:
    """The coefficients of the orthonormal columns."""
    get_link(link)  # refuses an unknown name
    if link == "identity":
        return basis.T @ outcome
    highest = 1 if link == "logit" else math.inf
    if outcome.min() < 0 or outcome.max() > highest:
        raise ValueError(
            f"The {link} link needs outcomes from 0 to {highest}, but these run from "
            f"{outcome.min():g} to {outcome.max():g}. Recode them, or use link='identity'."
        )
    if 0 < outcome.mean() < highest:
        solution = solve_glm(basis, outcome, link)
        if solution.converged:
            return solution.coefficients
    raise NotIdentifiedError(
        "No finite coefficients fit these data, because of separation: the terms pick out people "
        f"whose outcomes are all 0{' or all 1' if link == 'logit' else ''}, a mean that the "
        f"{link} link never reaches. Merge rare levels or use fewer terms."
    )
