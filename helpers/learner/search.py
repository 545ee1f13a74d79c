"""Step 1: find the few terms that plainly matter, by stepwise selection from a growing pool."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from scipy.linalg.blas import dger

from .cuts import Axis
from .response import Response
from .ridge import fit_ridge
from .terms import Factor, Table, Term, best, columns, parts, product, spline, unique, untied

# These limit the time taken.
ROUNDS = 6
NEW_TERMS = 60  # screened into the pool in each round
NEW_AFTER_PILOT = 30
MOST_TERMS = 80
NEW_PAIRS = 10
LEADING_TERMS = 10  # of the new ones, which bring their parts into the pool too
NEW_STEPS, NEW_STEPS_IN_PRODUCT = 6, 2
BENDS = 5  # offered for each covariate in use
PATTERN_COLUMNS = {3: 50, 4: 20, 6: 10}  # products of so many columns are tried in up to so many
FEW_COLUMNS = 30  # up to this many, every line is tried with every shape, in every round
MANY_COLUMNS = 500  # and up to this many, with every other line, once

# Prices are squared t statistics. The more ways a term had to fit by luck, the more it costs.
BASE_PRICE = 2.5  # a little above AIC's 2
PRODUCT_PRICE = 4
SHAPE_PRICES = {"line": 0, "square": 4, "cube": 5, "log": 5, "plateau": 5, "bend": 6, "step": 9}
FURTHER_COLUMN = 0.7  # of the first one's price, since most products extend a term in use
PROMISING = 0.15  # of its price, which a term must show alone to join the pool
PROMISING_STEP = 5  # about what the best cut of pure noise reaches
LOYALTY = 1.05  # favours the terms already in, so that none goes in and out for ever
SURPRISE = 8  # a squared residual over this many variances raises the variance of a match
ROWS_PER_TERM = 5  # at least, so that the noise can still be estimated
COLLINEAR = 1e-6  # a term adds nothing if the others leave only this share of its variance


class Search:
    """After `run`, `chosen` lists the terms found. It always begins with `forced`."""

    def __init__(self, table: Table, response: Response, treatment: int | None) -> None:
        self.table, self.response, self.treatment = table, response, treatment
        x = table.x
        between = (x > x.min(axis=1, keepdims=True)) & (x < x.max(axis=1, keepdims=True))
        many_valued = np.flatnonzero(between.any(axis=1)).tolist()
        self.axes = {j: Axis(j, x[j]) for j in many_valued}
        self.forced: list[Term] = [()] if treatment is None else [(), (Factor(treatment),)]
        self.lines: list[Term] = [(Factor(j),) for j in range(len(x)) if j != treatment]
        self.squares: list[Term] = [(Factor(j, "square"),) for j in self.axes]
        self.singles = self.forced[1:] + self.lines + self.squares  # factors to build with
        self.chosen = self.forced
        self.column_price = 2 * float(np.log(len(x)))

    def run(self) -> None:
        """Start with lines and squares, then widen the vocabulary until the choice settles."""
        for turn in range(ROUNDS):
            if turn == 0:
                new = self._screen([()], self.singles, NEW_TERMS)
            else:
                new = self._promising(NEW_TERMS)
            if turn == 1 and FEW_COLUMNS < len(self.lines) <= MANY_COLUMNS:
                new += self._screen(self.lines, self.lines, NEW_PAIRS)
            if turn == 1:
                new += self._patterns()
            pool = self.chosen + parts(self.chosen) + list(self._variants())
            changed = self._choose(unique(pool + new + parts(new[:LEADING_TERMS])))
            if turn > 0 and not changed:
                break

    def run_after(self, pilot: np.ndarray) -> None:
        """Search the `pilot` rows first. With every row, look only for what they missed."""
        table = Table(self.table.x.take(pilot, axis=1))
        first = Search(table, self.response.among(pilot), self.treatment)
        first.run()
        self.chosen = first.chosen
        one_family = np.zeros(len(self.chosen), dtype=int)
        fit_ridge(self.table.evaluate(self.chosen), self.response, one_family, np.ones(1))
        self._choose(unique(self.chosen + self._promising(NEW_AFTER_PILOT)))

    def _choose(self, pool: list[Term]) -> bool:
        """Select from the pool, and say whether that changed anything."""
        design, previous = self.table.evaluate(pool), self.chosen
        kept, self.coefficients = self.stepwise(design, pool)
        self.chosen = [pool[i] for i in kept]
        self.response.move_to(self.coefficients @ design[kept])
        return self.chosen != previous

    def price(self, term: Term) -> float:
        """The squared t statistic a term must reach. The best of m useless ones gets 2 ln m."""
        covariates = sum(factor.column != self.treatment for factor in term)
        price = BASE_PRICE + sum(SHAPE_PRICES[factor.shape] for factor in term)
        if covariates:
            price += self.column_price * (1 + FURTHER_COLUMN * (covariates - 1))
        return price + PRODUCT_PRICE if len(term) > 1 else price

    def _promising(self, count: int) -> list[Term]:
        """Add curves and steps to the single factors, and try them with the terms in use."""
        self.singles = unique([*self.singles, *self._curves(), *self._steps()])
        lines = self.lines if len(self.lines) <= FEW_COLUMNS else []
        return self._screen(unique(self.forced + parts(self.chosen) + lines), self.singles, count)

    def _patterns(self) -> list[Term]:
        """Products of three or more yes-or-no splits, of which no part need matter alone."""
        splits = [Factor(f.column, "step") if f.column in self.axes else f for (f,) in self.lines]
        order = max((k for k, most in PATTERN_COLUMNS.items() if len(splits) <= most), default=0)
        # Any such product is one of at most half the order, times another.
        left = [t for size in range(2, (order + 1) // 2 + 1) for t in combinations(splits, size)]
        right = [t for size in range(1, order // 2 + 1) for t in combinations(splits, size)]
        return self._screen(left, right, NEW_PAIRS) if left else []

    def _screen(self, parents: list[Term], others: list[Term], count: int) -> list[Term]:
        """The products of a parent and another term that best match the residuals."""
        left, right = self.table.evaluate(parents), self.table.evaluate(others)
        weights, residual = self.response.weights, self.response.residual
        match = ((left * (weights * residual)) @ right.T) ** 2
        left, right = np.square(left, out=left), np.square(right, out=right)
        # A term's variance is what the model says, or more if a few outliers made the match.
        left *= weights * np.maximum(self.response.noise(), weights * residual**2 / SURPRISE)
        evidence = match / (left @ right.T + 1e-9)
        evidence[self._uses(parents) @ self._uses(others).T > 0] = 0
        evidence /= np.add.outer([self.price(t) for t in parents], [self.price(t) for t in others])
        promising = np.argwhere(evidence > PROMISING)
        promising = promising[best(evidence[evidence > PROMISING], count)]
        return [product(*parents[i], *others[j]) for i, j in promising]

    def _uses(self, terms: list[Term]) -> np.ndarray:
        """A row for each term, which marks its columns."""
        marks = np.zeros((len(terms), len(self.table.x)), dtype=np.float32)
        for row, term in zip(marks, terms, strict=True):
            for factor in term:
                row[factor.column] = 1
        return marks

    def _variants(self) -> Iterator[Term]:
        """Other shapes of the covariates in use, alone and swapped into the chosen products."""
        in_use = columns(*self.chosen)
        shapes = [f for (f,) in self.singles if f.column in in_use and f.shape != "bend"]
        yield from ((factor,) for factor in shapes)
        swaps = {j: [Factor(j)] for j in in_use}
        steps = [factor for factor in shapes if factor.shape == "step"]
        for factor in [*(f for term in self.chosen for f in term), *steps]:
            swaps[factor.column].append(factor)
        for term in self.chosen:
            for i, old in enumerate(term):
                for new in dict.fromkeys(swaps[old.column]):
                    yield product(*term[:i], new, *term[i + 1 :])

    def _curves(self) -> Iterator[Term]:
        """A covariate earns its full vocabulary once it has appeared in a chosen term."""
        for j in sorted(columns(*self.chosen) & self.axes.keys()):
            values = self.axes[j].values
            yield from [(Factor(j, "cube"),), (Factor(j, "plateau"),)]
            yield from [(Factor(j, "log", values[0]),), *spline(j, "bend", values, BENDS)]

    def _steps(self) -> Iterator[Term]:
        """The cuts that best split the residuals, the treatment's effect, or a product's slope."""
        partners: dict[Term, dict[int, None]] = {}
        for term in self.chosen:
            for i, factor in enumerate(term if len(term) > 1 else ()):
                partners.setdefault(term[:i] + term[i + 1 :], {})[factor.column] = None
        searches = [(term, list(self.axes)) for term in self.forced]
        for partner, to_cut in [*searches, *partners.items()]:
            count = NEW_STEPS_IN_PRODUCT if partner else NEW_STEPS
            (values,) = self.table.evaluate([partner])
            pull = values * self.response.weights * self.response.residual
            pull = (pull - pull.mean()) / (pull.std() + 1e-6)
            axes = [self.axes[j] for j in to_cut if j in self.axes and len(self.axes[j].places)]
            splits = [axis.best_split(pull) for axis in axes]
            leading = best(np.array([evidence for _, evidence in splits]), count)
            yield from ((splits[i][0],) for i in leading if splits[i][1] > PROMISING_STEP)

    def stepwise(self, design: np.ndarray, pool: list[Term]) -> tuple[np.ndarray, np.ndarray]:
        """Add and drop terms until each is worth its price. Return positions and coefficients.

        "Sweeping" a term in or out updates the cross-products, so nothing is ever refitted.
        `Stepwise` fits each model exactly to report its AIC, which is too slow for this pool.
        """
        swept = np.asfortranarray(self.response.cross_products(design))
        prices = np.array([self.price(t) for t in pool]) * self.response.design_effects(design)
        forced = len(self.forced)
        inside = np.zeros(len(pool), dtype=bool)
        negligible = COLLINEAR * swept.diagonal()[:-1] + 1e-9
        for turn in range(3 * MOST_TERMS):
            room = inside.sum() < min(design.shape[1] // ROWS_PER_TERM, MOST_TERMS)
            pivots = swept.diagonal()[:-1]
            pivots = np.where(inside | (room & (pivots > negligible)), np.abs(pivots), np.inf)
            noise = self.response.noise(swept[-1, -1], inside.sum() + 1)
            evidence = untied(swept[-1, :-1] ** 2 / pivots / noise)
            saving = np.where(inside, prices - LOYALTY * evidence, 0)
            saving[:forced] = 0
            profit = np.where(inside, 0, evidence - prices)
            if turn < forced:
                j = turn
            elif saving.max() > 0:
                j = int(saving.argmax())
            elif profit.max() > 0:
                j = int(profit.argmax())
            else:
                break
            column, pivot = swept[:, j].copy(), swept[j, j]
            swept = dger(-1 / pivot, column, column, a=swept, overwrite_a=True)
            swept[j] = swept[:, j] = column / abs(pivot)
            swept[j, j] = -1 / pivot
            inside[j] = not inside[j]
        return np.flatnonzero(inside), swept[-1, :-1][inside]
