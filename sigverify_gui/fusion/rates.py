"""Error rates that can be stated to a court: with intervals, and only where the data supports them."""

from dataclasses import dataclass, replace

import numpy as np

from sigverify_gui.base.arrays import Floats, Indices, Mask, Record
from sigverify_gui.fusion.roc import Roc, roc

STEPS = 201
RESAMPLES = 400
FEWEST_ERRORS = 10  # distinct signatures
FEWEST_IN_A_GROUP = 25  # distinct signatures
MARGIN = 0.12  # for `verdict.guarded`; small, as the top of an interval is the worst of many corpora and conditions
_SMALL_RATE = 1e-3
_NORMAL_95 = 1.96


@dataclass(frozen=True)
class Labels(Record):
    """The class, weight and identities of each trial. Every array is (trials,)."""

    genuine: Mask
    weights: Floats
    writer: Indices
    signature: Indices  # the same in every draw that questions one signature
    group: Indices  # the population, such as a corpus, whose own rate an interval must cover

    def __getitem__(self, rows: Mask | Indices) -> "Labels":
        return Labels(**{name: values[rows] for name, values in vars(self).items()})


@dataclass(frozen=True, eq=False)
class ErrorRates(Record):
    """A curve at evenly spread balances of the two errors. Each interval is (2, steps): low, then high."""

    curve: Roc
    forgeries_interval: Floats
    genuine_interval: Floats
    first: int  # from `first` to `last`, at least FEWEST_ERRORS signatures lie behind each of the two rates
    last: int
    eer: float
    margin: float = 0.5  # see `verdict.guarded`; profiles of engine 1 do not record theirs


def balance(curve: Roc) -> Floats:
    """Return log10 of genuine rejected over forgeries accepted. It rises with the threshold."""
    return np.log10((curve.genuine_rejected + _SMALL_RATE) / (curve.forgeries_accepted + _SMALL_RATE))


def thinned(curve: Roc, steps: int) -> Roc:
    """Return the curve at a few finite thresholds, each midway between two neighbouring scores."""
    finite = curve.thresholds[np.isfinite(curve.thresholds)]
    between = np.concatenate([finite[:1] - 1e-3, (finite[:-1] + finite[1:]) / 2, finite[-1:] + 1e-3])
    balances = balance(Roc(between, *curve.at(between)))
    wanted = np.linspace(-1, 1, steps) * np.log10(1 / _SMALL_RATE + 1)
    chosen = between[np.unique(np.rint(np.interp(wanted, balances, np.arange(len(between)))).astype(int))]
    return Roc(chosen, *curve.at(chosen))


def error_rates(scores: Floats, labels: Labels) -> ErrorRates:
    """Measure both error rates. Pass only scores from writers that nothing was fitted on.

    Each interval is the widest of three: a 95% bootstrap over writers, Wilson's 95% interval for the number of distinct
    signatures, and the range of the groups' own rates.
    """
    whole = roc(scores, labels.genuine, labels.weights)
    curve = thinned(whole, STEPS)
    intervals = []
    supported = np.ones(len(curve.thresholds), bool)
    for genuine, rate in ((False, curve.forgeries_accepted), (True, curve.genuine_rejected)):
        interval, errors = _Side(scores, labels, curve, genuine).sampling_interval(rate)
        intervals.append(interval)
        supported &= errors >= FEWEST_ERRORS
    supported[np.abs(balance(curve)).argmin()] = True  # equal errors can always be chosen
    first, last = np.flatnonzero(supported)[[0, -1]].tolist()
    rates = ErrorRates(
        curve=curve,
        forgeries_interval=intervals[0],
        genuine_interval=intervals[1],
        first=first,
        last=last,
        eer=whole.eer,
        margin=MARGIN,
    )
    return covering(rates, scores, labels)


def covering(rates: ErrorRates, scores: Floats, labels: Labels) -> ErrorRates:
    """Widen the intervals to hold the own rate of each of these trials' groups that is large enough to have one."""
    forgeries, genuine = (
        _span(interval, _Side(scores, labels, rates.curve, genuine).group_rates())
        for genuine, interval in ((False, rates.forgeries_interval), (True, rates.genuine_interval))
    )
    return replace(rates, forgeries_interval=forgeries, genuine_interval=genuine)


def _span(*rates: Floats) -> Floats:
    bounds = np.vstack(rates)
    return np.array([bounds.min(0), bounds.max(0)]).clip(0, 1)


class _Side:
    """The genuine signatures, or the forgeries, and their errors at each step of a curve."""

    def __init__(self, scores: Floats, labels: Labels, curve: Roc, genuine: bool) -> None:
        rows = (labels.genuine == genuine) & ~np.isnan(scores)
        self.labels, self.genuine, self.steps = labels[rows], genuine, len(curve.thresholds)
        self.accepted_at = np.searchsorted(curve.thresholds, scores[rows], side="right")

    def wrong(self, owner: Indices, weights: Floats) -> tuple[Floats, Floats]:
        """Return the weight of each owner's errors at each step, and of all their trials."""
        index = np.unique(owner, return_inverse=True)[1]
        table = np.zeros((index.max() + 1, self.steps + 1))
        np.add.at(table, (index, self.accepted_at), weights)
        rejected = np.cumsum(table, axis=1)
        total = rejected[:, -1:]
        return rejected[:, :-1] if self.genuine else total - rejected[:, :-1], total

    def sampling_interval(self, rate: Floats) -> tuple[Floats, Floats]:
        """Return the rate's interval at each step, and how many distinct signatures are in error there."""
        errors, totals = self.wrong(self.labels.writer, self.labels.weights)
        picks = resampled(len(totals))
        bootstrap = np.quantile((picks @ errors) / (picks @ totals), [0.025, 0.975], axis=0)
        _, signature, draws = np.unique(self.labels.signature, return_inverse=True, return_counts=True)
        distinct = self.wrong(np.zeros_like(signature), 1 / draws[signature])[0][0]
        return _span(bootstrap, wilson(rate, len(draws))), distinct

    def group_rates(self) -> Floats:
        members = np.unique(np.column_stack([self.labels.group, self.labels.signature]), axis=0)
        sizes = np.unique(members[:, 0], return_counts=True)[1]
        return np.asarray(np.divide(*self.wrong(self.labels.group, self.labels.weights))[sizes >= FEWEST_IN_A_GROUP])


def resampled(writers: int) -> Floats:
    """Return (RESAMPLES, writers): how often each bootstrap sample holds each writer. Always the same."""
    return np.random.default_rng(0).multinomial(writers, np.full(writers, 1 / writers), RESAMPLES).astype(float)


def wilson(rate: Floats, count: int) -> Floats:
    """Return Wilson's 95% interval, low then high, for a rate seen in `count` trials."""
    pull = _NORMAL_95**2 / count
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return np.asarray((rate + pull / 2 + np.array([-half, half])) / (1 + pull))
