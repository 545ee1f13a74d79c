"""Step 3: ridge regression in which each family of terms learns its own penalty."""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

from .response import Response


def fit_ridge(
    design: np.ndarray,
    response: Response,
    family: np.ndarray,
    penalty: np.ndarray,
    share: np.ndarray | None = None,
) -> np.ndarray:
    """The coefficients. Row i of `design` starts at penalty[family[i]]; family 0 keeps it.

    Empirical Bayes: a penalty is the noise variance over the variance of its family's
    coefficients, and both can be estimated from the fit itself, without cross-validation.
    Given `share`, each term finally bears only that share of its family's penalty.
    """
    limits = (1e-2 if response.binary else 1e-6), 1e3 * design.shape[1]
    for newton_step in range(12):
        products = response.cross_products(design)
        for _ in range(3 if response.binary else 8):
            root = cholesky(products[:-1, :-1] + np.diag(penalty[family]), lower=True)
            inverse = dtrtri(root, lower=True)[0]
            slopes = inverse.T @ (inverse @ products[-1, :-1])
            # How much of a free parameter each term is, from 0 (shrunk away) to 1.
            freedom = 1 - penalty[family] * np.einsum("ij,ij->j", inverse, inverse)
            contrast = np.append(slopes, -1)
            noise = response.noise(contrast @ products @ contrast, freedom.sum())
            size = np.bincount(family, slopes**2) / (np.bincount(family, freedom) + 1e-9)
            penalty = np.r_[penalty[0], np.clip(noise / (size[1:] + 1e-16), *limits)]
        fitted, before = slopes @ design, response.fitted
        response.move_to(fitted)
        moved = response.weights @ (fitted - before) ** 2  # in squared standard errors
        if not response.binary or (newton_step >= 2 and moved < 2):
            break
    if share is None:
        return slopes
    return np.linalg.solve(products[:-1, :-1] + np.diag(penalty[family] * share), products[-1, :-1])
