"""Fit and measure identification.

    python benchmarks/identify.py fit --cache FOLDER --out resources/identifier.json CORPUS...
    python benchmarks/identify.py accuracy --cache FOLDER [--gallery N] CORPUS...
    python benchmarks/identify.py combinations --cache FOLDER CORPUS...
    python benchmarks/identify.py sizes [--writers N] CORPUS...
    python benchmarks/identify.py speed [--writers N] [--keep FOLDER]

`accuracy` makes one gallery of the first N corpora. Each writer is tested with weights and a threshold that were fitted
without that writer. `sizes` uses the shipped weights on small galleries, and on one with 1 to 20 references a writer.
"""

import argparse
import resource
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np

import sigverify_gui as sigverify
from sigverify_gui.base.files import write_whole
from sigverify_gui.engine.identification.identifier import SHORTLIST
from sigverify_gui.engine.profile.file import default_profile
from sigverify_gui.evaluation.attempts import Exercise, Scored, score_attempts, writer_folds
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.identifier import EXERCISES, as_a_gallery, fit_identifier
from sigverify_gui.fusion.attempts import open_set, open_set_curve
from sigverify_gui.fusion.identification import COMBINATIONS
from sigverify_gui.lab.identification import held_out
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import Writer

FOLDS = 5


def writers_of(corpora):
    return [writer for corpus in corpora for writer in sigverify.open_corpus(corpus).writers]


def fitting_scores(arguments):
    writers, settings = writers_of(arguments.corpora), default_profile().settings
    return {one.references: score_attempts(writers, one, settings, arguments.cache) for one in EXERCISES}


def fit(arguments):
    profile, attempts = default_profile(), {count: one.attempts for count, one in fitting_scores(arguments).items()}
    write_whole(
        arguments.out, fit_identifier(attempts, profile.settings, arguments.credit or profile.credits).to_json()
    )


def accuracy(arguments):
    settings, scores = default_profile().settings, fitting_scores(arguments)
    everyone = np.arange(len(writers_of(arguments.corpora)))
    fits = []
    for fold in writer_folds(everyone, FOLDS):
        others = {count: one.attempts.among(np.setdiff1d(everyone, fold)) for count, one in scores.items()}
        fits.append((fold, fit_identifier(others, settings)))

    def report(name, scored):
        results = []
        for fold, identifier in fits:
            rows = np.isin(scored.attempts.writers[:, 0], fold)
            results.append(as_a_gallery(identifier, Scored(scored.attempts[rows], scored.references[rows], 0)))
        named, misnamed = np.hstack(results)
        first, count = scored.attempts.scores[..., 0], len(named) + scored.failed
        missed = np.count_nonzero((first[:, 1:] >= first[:, :1]).sum(1) >= SHORTLIST)
        print(
            f"{name}: {len(np.unique(scored.attempts.writers))} writers, {count} signatures. "
            f"First choice right {np.isfinite(named).sum() / count:.2%}, best right {(named >= 0).sum() / count:.2%}, "
            f"null for strangers {(misnamed < 0).sum() / count:.2%}, not shortlisted {missed} ({missed / count:.2%})",
            flush=True,
        )

    for count, scored in scores.items():
        report(f"All corpora, {count} references", scored)
    gallery = arguments.corpora[: arguments.gallery]
    exercise = Exercise(8, None, SHORTLIST, shortlisted=True, seed=arguments.seed)
    scored = score_attempts(writers_of(gallery), exercise, settings, arguments.cache)
    report(f"{', '.join(one.name for one in gallery)}, 8 references", scored)


def combinations(arguments):
    scores = {count: one.attempts for count, one in fitting_scores(arguments).items()}
    print("Wrong first choices, and the open-set error, at", ", ".join(map(str, scores)), "references")
    for name, combination in COMBINATIONS.items():
        tested = [open_set(*held_out(one, combination, Partition(folds=FOLDS))) for one in scores.values()]
        cells = (f"{np.isinf(one[0]).sum():5} {open_set_curve(*one).eer:5.1%}" for one in tested)
        print(f"{name:30}", *cells, flush=True)


def sizes(arguments):
    random = np.random.default_rng(arguments.seed)
    writers = [one for one in writers_of(arguments.corpora) if len(one.genuine) > 8]
    writers = [writers[index] for index in random.permutation(len(writers))]
    files = [[one.genuine[index] for index in random.permutation(len(one.genuine))] for one in writers]

    def tried(counts, strangers):
        """Return whether each enrolled writer's signature is named rightly, and whether each stranger's gets null."""
        gallery = sigverify.Gallery({str(writer): files[writer][:-2][:count] for writer, count in counts.items()})
        right = [[one.best == str(writer) for one in gallery.identify(files[writer][-2:])] for writer in counts]
        return np.array(right), [one.best is None for one in gallery.identify(files[one][-1] for one in strangers)]

    for size in (1, 2):
        starts = range(0, min(arguments.writers, len(files) - size), size)
        runs = [tried(dict.fromkeys(range(at, at + size), 8), (np.arange(4) + at + size) % len(files)) for at in starts]
        right, null = (np.concatenate(part, axis=None) for part in zip(*runs, strict=True))
        print(f"Galleries of {size}: best right {right.sum()} of {right.size}, null {null.sum()} of {null.size}")
    counts = dict(zip(range(min(arguments.writers, len(files) - 1)), cycle((1, 2, 3, 8, 20))))
    right, null = tried(counts, range(len(counts), len(files)))
    print(f"One gallery of {len(counts)} with unequal references: null {sum(null)} of {len(null)}")
    for count in dict.fromkeys(counts.values()):
        own = right[np.array(list(counts.values())) == count]
        print(f"  up to {count}: best right {own.sum()} of {own.size}")


def timed(name, work):
    start, spent = time.perf_counter(), time.process_time()
    result = work()
    print(f"{name}: {time.perf_counter() - start:.2f} s ({time.process_time() - spent:.2f} s of CPU)", flush=True)
    return result


def speed(arguments):
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch, "gallery")
        for seed in range(arguments.writers):
            if not (place := folder / f"writer {seed}").exists():
                place.mkdir(parents=True)
                for number in range(8):
                    (place / f"{number}.png").write_bytes(png(Writer(seed).genuine(number)))
        saved, questioned = Path(scratch, "saved.siggallery"), Path(scratch, "questioned.png")
        gallery = timed("Enrolling", lambda: sigverify.Gallery(folder))
        timed("Saving", lambda: gallery.save(saved))
        gallery = None
        gallery = timed(f"Opening {saved.stat().st_size / 1e6:.0f} MB", lambda: sigverify.Gallery(saved))
        times, right = [], 0
        for seed in range(arguments.writers - 15, arguments.writers + 15):
            questioned.write_bytes(png(Writer(seed).genuine(20)))
            start, spent = time.perf_counter(), time.process_time()
            (result,) = gallery.identify(questioned)
            times.append((time.perf_counter() - start, time.process_time() - spent))
            right += result.best == (f"writer {seed}" if seed < arguments.writers else None)
        for name, column in zip(("elapsed", "CPU"), np.transpose(times), strict=True):
            print(f"One new signature, {name}: median {np.median(column):.3f} s, longest {column.max():.3f} s")
        print(f"Right on {right} of {len(times)}, half of them strangers")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = {one.__name__: one for one in (fit, accuracy, combinations, sizes, speed)}
    parser.add_argument("command", choices=commands)
    parser.add_argument("corpora", type=Path, nargs="*")
    parser.add_argument("--cache", type=Path, help="keep raw scores here")
    parser.add_argument("--out", type=Path, default=Path("identifier.json"))
    parser.add_argument("--credit", action="append", help="where the data came from; by default, the profile's credits")
    parser.add_argument("--gallery", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--writers", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="keep the generated references here, and reuse them")
    arguments = parser.parse_intermixed_args()
    commands[arguments.command](arguments)


if __name__ == "__main__":
    main()
