"""Measure each corpus's equal error rate on all of its signatures, with a profile that was fitted without it.

    python -m benchmarks.error_rates CORPORA --cache FOLDER [CORPUS...]

Each writer's references are drawn three times, and every other signature and forgery is questioned. For a later
sitting, the first files are the references. There is one threshold for a corpus, and a failure counts as an error.
"""

import argparse

import numpy as np

from benchmarks import unseen
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.evaluation.protocol import Protocol
from sigverify_gui.evaluation.scoring import score
from sigverify_gui.fusion.roc import roc

REFERENCES = {"cedar": 12, "dutch": 8, "nfi": 8, "svc": 12, "hindi": 8, "bengali": 8}
FIRST_SITTING = {"cedar": 12, "svc": 10, "susig": 10}
KIN = {"dutch": "nfi", "nfi": "dutch", "svc": "svc1"}  # corpora that may share people


def protocols_of(name):
    if name in REFERENCES:
        yield name, Protocol(REFERENCES[name], sittings=False)
    if name in FIRST_SITTING:
        yield f"{name}, later", Protocol(FIRST_SITTING[name], earliest=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    unseen.add_arguments(parser)
    parser.add_argument("names", nargs="*", default=list(REFERENCES | FIRST_SITTING))
    options = parser.parse_intermixed_args()
    corpora = unseen.default_corpora(options.corpora)
    print(f"{'':14} references  writers    EER")
    for name in options.names:
        titles, protocols = zip(*protocols_of(name), strict=True)
        scored = score([open_corpus(options.corpora / name)], protocols, Settings(), options.cache)
        for title, protocol, trials in zip(titles, protocols, scored, strict=True):
            tier = 12 if protocol.references >= 12 else 8
            fitting = unseen.calibration_trials(corpora, options.cache, tier)
            others = np.array([draw.corpus not in (name, KIN.get(name)) for draw in fitting.draws])
            weighing = unseen.fitted_on(corpora, fitting[others[fitting.draw]], tier).tier(tier).weighing
            eer = roc(trials.counting_failures(weighing(trials.raw).score), trials.genuine).eer
            print(f"{title:14} {protocol.references:10} {trials.writer_count:8} {eer:6.1%}", flush=True)


if __name__ == "__main__":
    main()
