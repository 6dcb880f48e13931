"""Error rates that can be stated to a court: with intervals, and only where the data supports them."""

from dataclasses import dataclass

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
    """Measure both error rates. Pass only scores from writers that nothing was fitted on."""
    whole = roc(scores, labels.genuine, labels.weights)
    curve = thinned(whole, STEPS)
    intervals = []
    supported = np.ones(len(curve.thresholds), bool)
    for genuine, rate in ((False, curve.forgeries_accepted), (True, curve.genuine_rejected)):
        side = (labels.genuine == genuine) & ~np.isnan(scores)
        accepted_at = np.searchsorted(curve.thresholds, scores[side], side="right")
        interval, errors = _interval(accepted_at, labels[side], rate, wrong_if_accepted=not genuine)
        intervals.append(interval)
        supported &= errors >= FEWEST_ERRORS
    supported[np.abs(balance(curve)).argmin()] = True  # equal errors can always be chosen
    first, last = np.flatnonzero(supported)[[0, -1]].tolist()
    return ErrorRates(
        curve=curve,
        forgeries_interval=intervals[0],
        genuine_interval=intervals[1],
        first=first,
        last=last,
        eer=whole.eer,
        margin=MARGIN,
    )


def _interval(accepted_at: Indices, labels: Labels, rate: Floats, wrong_if_accepted: bool) -> tuple[Floats, Floats]:
    """Return one rate's interval at each step, and how many distinct signatures are in error there.

    The interval is the widest of three: a 95% bootstrap over writers, Wilson's 95% interval for the
    number of distinct signatures, and the range of the own rates of the groups that are large enough to have one.
    """

    def wrong(owner: Indices, weights: Floats) -> tuple[Floats, Floats]:
        index = np.unique(owner, return_inverse=True)[1]
        table = np.zeros((index.max() + 1, len(rate) + 1))
        np.add.at(table, (index, accepted_at), weights)
        rejected = np.cumsum(table, axis=1)
        total = rejected[:, -1:]
        return total - rejected[:, :-1] if wrong_if_accepted else rejected[:, :-1], total

    errors, totals = wrong(labels.writer, labels.weights)
    picks = resampled(len(totals))
    bootstrap = np.quantile((picks @ errors) / (picks @ totals), [0.025, 0.975], axis=0)
    sizes = np.unique(np.unique(np.column_stack([labels.group, labels.signature]), axis=0)[:, 0], return_counts=True)[1]
    by_group = np.divide(*wrong(labels.group, labels.weights))[sizes >= FEWEST_IN_A_GROUP]
    _, signature, draws = np.unique(labels.signature, return_inverse=True, return_counts=True)
    distinct = wrong(np.zeros_like(signature), 1 / draws[signature])[0][0]
    bounds = np.vstack([bootstrap, by_group, wilson(rate, len(draws))])
    return np.array([bounds.min(0), bounds.max(0)]).clip(0, 1), distinct


def resampled(writers: int) -> Floats:
    """Return (RESAMPLES, writers): how often each bootstrap sample holds each writer. Always the same."""
    return np.random.default_rng(0).multinomial(writers, np.full(writers, 1 / writers), RESAMPLES).astype(float)


def wilson(rate: Floats, count: int) -> Floats:
    """Return Wilson's 95% interval, low then high, for a rate seen in `count` trials."""
    pull = _NORMAL_95**2 / count
    half = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return np.asarray((rate + pull / 2 + np.array([-half, half])) / (1 + pull))
