"""A number with its uncertainty: what every estimator in the course returns."""

import math

from scipy.special import stdtrit

from .links import get_link

MOST_PLACES = 8  # beyond this, as in an exact fit, a row of zeros would only distract


class NotIdentifiedError(ValueError):
    """The data and the model together do not determine the number that was asked for."""


class Estimate:
    """An estimate, its standard error and its confidence interval.

    Parameters
    ----------
    estimate
        The point estimate.
    se
        Its standard error, in the same units, or None if there is none.
    df
        Degrees of freedom of the t quantile. The default gives the normal quantile.
    link
        The scale on which the interval is symmetric: "log" suits a ratio, "logit" a risk.
    why_no_se
        What to tell a user who asks for a standard error that does not exist.

    Attributes
    ----------
    estimate
        The point estimate, as a plain number.

    Examples
    --------
    >>> import helpers
    >>> helpers.Estimate(3.5, se=0.5)
    3.500 (SE 0.500; 95% interval 2.520 to 4.480)
    """

    def __init__(
        self,
        estimate: float,
        se: float | None = None,
        df: float = math.inf,
        link: str = "identity",
        why_no_se: str = "This estimate was made without a standard error.",
    ) -> None:
        self.estimate = float(estimate)
        self.df = df
        self.link = link
        self._se = None if se is None else float(se)
        self._why_no_se = why_no_se

    @property
    def has_se(self) -> bool:
        """Whether there is a standard error, and so an interval."""
        return self._se is not None

    @property
    def se(self) -> float:
        """The standard error. Where there is none, an error says why."""
        if self._se is None:
            raise NotIdentifiedError(self._why_no_se)
        return self._se

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The lower and upper confidence limits."""
        link = get_link(self.link)
        margin = critical_value(level, self.df) * self.se / link.slope(self.estimate)
        centre = link.forward(self.estimate)
        return float(link.inverse(centre - margin)), float(link.inverse(centre + margin))

    def __float__(self) -> float:
        return self.estimate

    def __repr__(self) -> str:
        if not self.has_se:
            return f"{self.estimate:.7g} (no standard error)"
        lower, upper = self.interval()
        estimate, se, lower_text, upper_text = (
            format_beside(value, self.se) for value in (self.estimate, self.se, lower, upper)
        )
        return f"{estimate} (SE {se}; 95% interval {lower_text} to {upper_text})"


def critical_value(level: float, df: float) -> float:
    """How many standard errors an interval reaches either side: 1.96 at level 0.95 and large df."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return stdtrit(df, (1 + level) / 2)


def decimal_places(se: float) -> int:
    """Where the third significant digit of a standard error falls. Negative means tens or more."""
    return 2 - math.floor(math.log10(se))


def format_beside(value: float, se: float) -> str:
    """Round a value where the third significant digit of its standard error falls."""
    if 0 < se < math.inf:
        places = decimal_places(se)
        if 0 <= places <= MOST_PLACES:
            return f"{value:z.{places}f}"
        value = round(value, places)
    return f"{value + 0.0:.10g}"
