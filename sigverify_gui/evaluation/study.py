"""One corpus under one plan: the headline figures, and the scores that every experiment starts from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from sigverify_gui.base.arrays import Floats
from sigverify_gui.base.cached import cached_property
from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.parallel import Progress, serial_blas, silent
from sigverify_gui.engine.profile.model import REFERENCE_COUNTS, Profile
from sigverify_gui.engine.verification.finding import DEFAULT_METHOD, FEWEST_FOR_RATIO, Method, checked_method
from sigverify_gui.engine.verification.writer import MOST_REFERENCES, Settings
from sigverify_gui.evaluation.calibrate import calibrate
from sigverify_gui.evaluation.corpus import Corpus, CorpusWriter
from sigverify_gui.evaluation.exhibits.conditions import GROUPS, check_name
from sigverify_gui.evaluation.fitting import combined_scorer, fit_vote, refitted_scorer
from sigverify_gui.evaluation.folds import Partition, Scorer, Tested, for_fitting, held_out
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score
from sigverify_gui.evaluation.trials import Draw, Kind, Trials
from sigverify_gui.fusion.eer import eer_interval, mean_own_eer
from sigverify_gui.fusion.ratios import RatioMap, cllr
from sigverify_gui.fusion.roc import Roc, roc
from sigverify_gui.imaging.files.source import printable

STRANGERS = 6
WORST_OF_EACH_KIND = 10
MOST_QUESTIONED = 100


@dataclass(frozen=True)
class Plan:
    """How a corpus is tested.

    A `profile` is tested as it stands; without one, everything is refitted by the partition.
    """

    references: int = 8
    method: Method = DEFAULT_METHOD
    profile: Profile | None = None
    originals: bool = False  # the scans are declared to be of real ink
    later_sitting: bool = False  # the references are each writer's first files, in place of random draws
    draws: int = 3
    partition: Partition = field(default_factory=Partition)
    settings: Settings = field(default_factory=Settings)  # a profile brings its own
    conditions: tuple[str, ...] = ()  # for the exhibits experiment, or groups of them; none means all
    questioned: int = 2  # in that experiment: genuine signatures of a writer in each draw, and as many forgeries

    def __post_init__(self) -> None:
        checked_method(self.method)
        if not (REFERENCE_COUNTS[0] <= self.references <= MOST_REFERENCES and 1 <= self.draws <= 100):
            raise SigverifyError(
                f"A run needs {REFERENCE_COUNTS[0]} to {MOST_REFERENCES} references, and 1 to 100 draws."
            )
        if not 1 <= self.questioned <= MOST_QUESTIONED:
            raise SigverifyError(f"Exhibits need 1 to {MOST_QUESTIONED} questioned signatures of each writer.")
        asked = [self.conditions] if isinstance(self.conditions, str) else self.conditions
        names = [name for given in asked for name in GROUPS.get(given, [given])]
        object.__setattr__(self, "conditions", tuple(dict.fromkeys(names)))
        for name in self.conditions:
            check_name(name)
        if self.profile:
            object.__setattr__(self, "settings", self.profile.settings)
            self.check_profile(self.profile)

    def check_profile(self, profile: Profile) -> None:
        """Refuse a profile that could give no verdict under this plan."""
        if not (profile.fits(profile.settings) and profile.tier(self.references)):
            raise SigverifyError(
                f"The profile “{profile.name}” must be fitted again: it is from another engine version, "
                f"or was not fitted for as few as {self.references} references."
            )


@dataclass(frozen=True)
class Accuracy:
    """Genuine signatures against one kind of forgery."""

    curve: Roc
    interval: tuple[float, float]  # of the equal error rate: 95%, over writers
    own_threshold_eer: float  # with the best threshold for each enrolment
    genuine: int  # distinct signatures
    forged: int


@dataclass(frozen=True)
class Error:
    """A trial that went badly wrong."""

    draw: Draw
    file: Path
    genuine: bool
    score: float

    @property
    def kind(self) -> str:
        return "Genuine rejected" if self.genuine else "Forgery accepted"

    @property
    def name(self) -> str:
        return printable(self.file.name)


class Study:
    """A corpus under a plan. Each result is computed on first use, and kept.

    Raw scores are also kept on disk, if `cache` is a folder.
    """

    def __init__(self, corpus: Corpus, plan: Plan, cache: Path | None = None, progress: Progress = silent) -> None:
        self.corpus = corpus
        self.plan = plan
        self.cache = cache
        self.progress = progress
        self._scored: dict[tuple[int, Settings], Trials | None] = {}

    def scored(self, counts: tuple[int, ...], settings: Settings | None = None) -> list[Trials | None]:
        """Return the plan's trials at each number of references; None where no writer has enough signatures."""
        settings = settings or self.plan.settings
        if missing := [count for count in counts if (count, settings) not in self._scored]:
            protocols = [
                Protocol(
                    count, self.plan.draws, self.plan.partition.seed, STRANGERS, self.plan.later_sitting, sittings=False
                )
                for count in missing
            ]
            found = score([self.corpus], protocols, settings, self.cache, self.progress)
            self._scored.update({(count, settings): trials for count, trials in zip(missing, found, strict=True)})
        return [self._scored[count, settings] for count in counts]

    @cached_property
    def trials(self) -> Trials:
        references = self.plan.references
        (trials,) = self.scored((references,))
        if trials is None:
            raise SigverifyError(
                f"No writer in {self.corpus.name} has more than {references} usable genuine signatures."
            )
        if not len(trials.forged_writers):
            raise SigverifyError(f"No writer in {self.corpus.name} has both forgeries and enough genuine signatures.")
        return trials

    @serial_blas
    def held_out(self, trials: Trials, fit: Callable[[Trials], Scorer], once: bool = False) -> Tested:
        """Fit and test by the plan's partition. With `once`, a k-fold partition is not repeated."""

        def reported(training: Trials) -> Scorer:
            self.progress("Fitting and testing", 0, 0)
            return fit(training)

        partition = self.plan.partition
        if once and "fold" in partition.scheme:
            partition = replace(partition, repeats=1)
        return held_out(trials, reported, partition)

    def test(self, trials: Trials, references: int, once: bool = False) -> Tested:
        """Return the method's scores on writers that it was not fitted on, or the frozen profile's."""
        plan = self.plan
        tier = plan.profile.tier(references) if plan.profile else None
        if plan.method == "retina-vote":
            if tier:
                return Tested(trials, tier.ensemble.vote(tier.ensemble.calibrate(trials.raw.z_p)))
            tested = self.held_out(trials, fit_vote, once)
            return Tested(tested.trials, tested.scores[:, -1])
        if tier and tier.weighing:
            ratios: dict[str, RatioMap] = {grade: scale.ratio for grade, scale in tier.combined.items()}
            tested = Tested(trials, combined_scorer(tier.weighing, ratios, plan.originals)(trials))
        else:
            tested = self.held_out(trials, partial(refitted_scorer, originals=plan.originals), once)
        return Tested(
            tested.trials, tested.scores[:, 0], tested.scores[:, 1] if references >= FEWEST_FOR_RATIO else None
        )

    @cached_property
    def tested(self) -> Tested:
        return self.test(self.trials, self.plan.references)

    @cached_property
    def scores(self) -> Floats:
        """The mean score of each row of `trials` over the times it was tested; NaN for one that got none."""
        rows = self.tested.trials.row
        count = len(self.trials)
        times = np.bincount(rows, minlength=count)
        means = np.bincount(rows, self.tested.scores, count) / np.where(times > 0, times, np.nan)
        return np.where(self.trials.assessed, means, np.nan)

    @cached_property
    def accuracy(self) -> dict[Kind, Accuracy]:
        """The figures against skilled forgeries and, where there are other writers, against random ones."""
        kinds = [kind for kind in (Kind.SKILLED, Kind.RANDOM) if (self.tested.trials.kind == kind).any()]
        return {kind: _accuracy(self.tested.against(kind)) for kind in kinds}

    @property
    def eer(self) -> float:
        """The headline: skilled forgeries, and one threshold for all writers."""
        return self.accuracy[Kind.SKILLED].curve.eer

    @cached_property
    def cllr(self) -> float | None:
        """The cost of the likelihood ratios against skilled forgeries; None where the plan gives no ratios."""
        tested = self.tested.against(Kind.SKILLED)
        return None if tested.log10_lr is None else cllr(tested.log10_lr, tested.trials.genuine)

    @property
    def not_assessed(self) -> int:
        """How many distinct questioned signatures got no score. Each counts as an error."""
        trials = self.tested.trials
        failed = (~trials.assessed | np.isnan(self.tested.scores)) & trials.against(Kind.SKILLED)
        return len(np.unique(trials.file[failed]))

    @property
    def used_corpus(self) -> Corpus:
        """The corpus without the writers and the repeated files that were left out."""
        trials = self.trials
        used = {(draw.writer, file) for draw in trials.draws for file in draw.references}
        own = trials[trials.against(Kind.SKILLED)]
        used |= {(trials.draws[draw].writer, trials.files[file]) for draw, file in zip(own.draw, own.file, strict=True)}
        writers = []
        for writer in self.corpus.writers:
            genuine = [file for file in dict.fromkeys(writer.genuine) if (writer.name, file) in used]
            forged = [file for file in dict.fromkeys(writer.forged) if (writer.name, file) in used]
            if genuine:
                writers.append(
                    CorpusWriter(writer.name, tuple(genuine), tuple(file for file in forged if file not in genuine))
                )
        return replace(self.corpus, writers=tuple(writers))

    def fitted_files(self, profile: Profile) -> int:
        """Return how many of the corpus's files a profile was fitted on."""
        return len(set(profile.fitted_on) & set(self.trials.fingerprints))

    @property
    def warnings(self) -> list[str]:
        profile = self.plan.profile
        found = []
        if profile and (seen := self.fitted_files(profile)):
            found.append(
                f"The profile “{profile.name}” was fitted on {seen:,} of these files, so the result flatters it."
            )
        if not profile and self.plan.partition.scheme == "resubstitution":
            found.append("Resubstitution tests on the writers that were fitted on, so the result flatters the method.")
        return found

    def retina_eers(self) -> list[float | None]:
        """Return each retina's equal error rate alone, where it votes. Nothing is fitted for this."""
        trials = for_fitting(self.trials)
        usable = [len(np.unique(trials.genuine[~np.isnan(column)])) == 2 for column in trials.raw.z_p.T]
        return [
            roc(column, trials.genuine).eer if ok else None for column, ok in zip(trials.raw.z_p.T, usable, strict=True)
        ]

    def worst_errors(self) -> list[Error]:
        """Return the lowest genuine and the highest forged signatures, of those that are wrong at equal errors."""
        curve = self.accuracy[Kind.SKILLED].curve
        trials = self.trials
        errors = []
        threshold = curve.thresholds[np.abs(curve.forgeries_accepted - curve.genuine_rejected).argmin()]
        for kind, wrong in ((Kind.GENUINE, self.scores < threshold), (Kind.SKILLED, self.scores >= threshold)):
            rows = np.flatnonzero(wrong & (trials.kind == kind))
            rows = rows[np.argsort(-np.abs(self.scores[rows] - threshold), kind="stable")]
            for row in rows[np.sort(np.unique(trials.file[rows], return_index=True)[1])][:WORST_OF_EACH_KIND]:
                draw = trials.draws[trials.draw[row]]
                file = trials.files[trials.file[row]]
                errors.append(Error(draw, file, kind == Kind.GENUINE, float(self.scores[row])))
        return errors

    def fit_profile(self, name: str) -> Profile:
        """Fit a profile on the whole corpus, as `sigverify calibrate` does."""
        return calibrate([self.corpus], name, (), self.plan.settings, self.cache, self.progress)


def _accuracy(tested: Tested) -> Accuracy:
    trials, scores = tested.trials, tested.scores
    own = mean_own_eer(scores, trials.genuine, trials.draw)
    return Accuracy(roc(scores, trials.genuine), eer_interval(scores, trials.labels()), own, *trials.signature_counts)
