"""The default profile's corpora, and that profile fitted again without the writers that a benchmark tests."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sigverify_gui.base.parallel import silent
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.evaluation.calibrate import PROTOCOLS, fit_profile
from sigverify_gui.evaluation.corpus import Corpus, open_corpus
from sigverify_gui.evaluation.scoring import score
from training import split

SCRIPTS = {"chinese": "Chinese", "svc": "mixed", "svc1": "mixed", "hindi": "Devanagari", "bengali": "Bengali"}
NAMES = "cedar", "dutch", "nfi", "svc", "svc1", "chinese", "hindi", "bengali", "susig", "ssbi"
UNORDERED = "hindi", "bengali"


def add_arguments(parser):
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="of the command that makes the default profile")


def default_corpora(root):
    return [
        replace(open_corpus(root / name), script=SCRIPTS.get(name, "Latin"), in_order=name not in UNORDERED)
        for name in NAMES
    ]


def calibration_trials(corpora, cache, references):
    (trials,) = score(corpora, [one for one in PROTOCOLS if one.references == references], Settings(), cache)
    return trials


def fitted_on(corpora, trials, references):
    scored = [trials if one.references == references else None for one in PROTOCOLS]
    return fit_profile(corpora, scored, "Unseen", (), Settings(), silent)


def unseen_writers(root, names=("cedar", "dutch")):
    """Return the writers that the separator never saw, as one corpus."""
    unseen = {folder for name in names for folder in split.writers(root / name, training=False)}
    writers = (
        writer for name in names for writer in open_corpus(root / name).writers if root / name / writer.name in unseen
    )
    return Corpus("unseen", tuple(writers))


def profile_without(corpus, root, cache, references=8):
    """Return the default profile's tier, fitted without a corpus's writers. Those of nfi may be dutch's too."""
    corpora, left_out = default_corpora(root), set(corpus.files)
    trials = calibration_trials(corpora, cache, references)
    kept = np.array([draw.corpus != "nfi" and draw.references[0] not in left_out for draw in trials.draws])
    return fitted_on(corpora, trials[kept[trials.draw]], references)
