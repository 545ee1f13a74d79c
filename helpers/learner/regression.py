"""Steps 1 to 3 together: select terms, try a network, then shrink everything else."""

from itertools import combinations, compress, permutations

import numpy as np

from .network import fit_units, units
from .response import Response
from .ridge import fit_ridge
from .search import FEW_COLUMNS, Search
from .terms import Factor, Table, Term, best, columns, parts, product, spline, unique

MOST_LINES = 1000
MOST_INPUTS = 20
NETWORK_SIZES = (1, 6)
NETWORK_STEPS = 12
STEPS_AFTER_PILOT = 4
VARYING_SLOPES = 2  # products in which one covariate's slope may vary freely with the other
KNOTS = 15
# An outcome model shrinks lines less than is best for prediction. The treatment model shrinks the
# same confounders, so the two errors would line up, and their product is the estimate's bias.
SHARE_FOR_LINES = 1 / 4


class Regression:
    """A fitted regression on standardized covariates, one to a row of `x`.

    In large data, `pilot` picks out the people on whom the slow, early work is done.
    """

    def __init__(
        self,
        x: np.ndarray,
        response: Response,
        treatment: int | None,
        pilot: np.ndarray | None,
        rng: np.random.Generator,
    ) -> None:
        search = Search(Table(x), response, treatment)
        search.run() if pilot is None else search.run_after(pilot)
        self.chosen, self.scales = search.chosen, search.table.scales

        # Covariates are ranked by their part in the chosen terms, then by what they still explain.
        pull = response.weights * response.residual
        importance = (x @ pull) ** 2 / (pull @ pull + 1e-9)
        for term, slope in zip(self.chosen, search.coefficients, strict=True):
            importance[[f.column for f in term]] += 10 + slope**2 * len(pull) / response.noise()
        self.ranking = [j for j in best(importance, len(x)).tolist() if j != treatment]
        self.inputs = [j for j in self.ranking[:MOST_INPUTS] if importance[j] > 5]
        self.weights = self._network(search, pilot, rng)

        families = self._families(search)
        start: dict[Term, tuple[int, float]] = {}
        for number, (terms, penalty) in enumerate(families):
            start |= {term: (number, penalty) for term in terms if term not in start}
        self.terms = list(start)
        labels = np.array([*start.values(), *[(len(families), 0.1)] * len(self.weights)])
        _, first, family = np.unique(labels[:, 0], return_index=True, return_inverse=True)
        share = None
        if treatment is not None:
            lines = set(search.lines)
            share = np.ones(len(family))
            share[[i for i, term in enumerate(self.terms) if term in lines]] = SHARE_FOR_LINES
        response.trust_outliers()
        design = self._design(search.table)
        self.slopes = fit_ridge(design, response, family, labels[first, 1], share)
        # Terms that have been shrunk to nothing would only slow down every prediction.
        matter = np.abs(self.slopes) > 0.02 * np.sqrt(response.noise() / response.weights.sum())
        matter[len(self.terms) :] = True
        self.terms, self.slopes = list(compress(self.terms, matter)), self.slopes[matter]

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.slopes @ self._design(Table(x, self.scales))

    def _design(self, table: Table) -> np.ndarray:
        return np.vstack([table.evaluate(self.terms), units(self.weights, table.x[self.inputs])])

    def _network(
        self, search: Search, pilot: np.ndarray | None, rng: np.random.Generator
    ) -> np.ndarray:
        """The weights of a network that beats the chosen terms at a fair price, or no weights."""
        response, inputs = search.response, len(self.inputs)
        winner = np.empty((0, inputs + 1))
        products = [t for t in self.chosen if len(t) > 1 and search.treatment not in columns(t)]
        # The network competes with the products, and with the curves of the covariates in them.
        joint = set(self.inputs) if inputs > 1 and response.bends() else columns(*products)
        if not joint:
            return winner  # no sign that covariates act together
        kept = [t for t in self.chosen if not t or columns(t) - joint]
        base = search.table.evaluate(unique(kept + [(Factor(j),) for j in self.inputs]))
        lowest = response.weights @ response.residual**2 / response.noise() + 8 * len(self.chosen)
        x, tried = search.table.x[self.inputs], []
        for size in NETWORK_SIZES:
            start = rng.normal(size=(size, inputs + 1)) / np.sqrt(inputs + 1)
            weights, misfit = fit_units(x, base, response, start, NETWORK_STEPS, people=pilot)
            if pilot is not None:
                misfit = fit_units(x, base, response, weights, 0)[1]
            tried.append((misfit + 3 * weights.size, size, weights, misfit))
        *_, weights, misfit = min(tried)
        if pilot is not None:
            weights, misfit = fit_units(x, base, response, weights, STEPS_AFTER_PILOT, 0.001)
        return weights if misfit + 3 * (len(base) + weights.size) < lowest else winner

    def _families(self, search: Search) -> list[tuple[list[Term], float]]:
        """Groups of terms that share a penalty, each with a first guess at that penalty."""
        n, few = len(search.response.y), len(search.lines) <= FEW_COLUMNS
        found = self.chosen[len(search.forced) :]
        lines: list[Term] = [(Factor(j),) for j in self.ranking[:MOST_LINES]]
        bent = columns(*(t for t in found if t not in search.lines)) & search.axes.keys()
        paired = self.ranking if len(lines) <= 9 else self.inputs[:8]
        families = [
            (search.forced, 1e-6),
            *(([term], 1.0) for term in found),
            (lines, max(n / 10, 10 * len(lines))),
            (parts(found), n / 10),
            *(
                (spline(j, "bend", search.axes[j].values, 8), n / 3)
                for j in self.inputs
                if j in bent
            ),
            ([t for t in search.squares if few or t[0].column in self.inputs], n),
            ([product(Factor(i), Factor(j)) for i, j in combinations(paired, 2)], n),
        ]
        for j, k in _curved_products(search)[:VARYING_SLOPES]:
            steps = spline(j, "step", search.axes[j].values, KNOTS)
            families.append(([product(*step, Factor(k)) for step in steps], n / 3))
        for (treated,) in search.forced[1:]:  # the effect may vary with anything that matters
            modifiers = found + (lines if few else [])
            families.append(([product(*t, treated) for t in modifiers if treated not in t], n))
        return families


def _curved_products(search: Search) -> list[tuple[int, int]]:
    """Pairs of covariates in which a curve of the first multiplies the second, strongest first."""
    strength: dict[tuple[int, int], float] = {}
    for term, slope in zip(search.chosen, search.coefficients, strict=True):
        for f, g in permutations(term if len(term) == 2 else (), 2):
            if f.shape != "line" and g.column != search.treatment:
                strength[f.column, g.column] = strength.get((f.column, g.column), 0) + slope**2
    pairs = list(strength)
    return [pairs[i] for i in best(np.array([*strength.values()]), len(pairs))]
