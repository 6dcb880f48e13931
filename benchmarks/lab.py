"""Time the validation lab: scoring a corpus, then each experiment from cached scores.

    python benchmarks/lab.py [--references N] [--method M] [--writers N] [CORPUS]

With no corpus, one of `--writers` generated writers is made first.
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import sigverify_gui as sigverify
from sigverify_gui.engine.verification.finding import DEFAULT_METHOD
from sigverify_gui.lab.experiments import EXPERIMENTS
from sigverify_gui.synthetic.corpus import write_corpus


def timed(name, work):
    start = time.perf_counter()
    result = work()
    print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--references", type=int, default=8)
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--writers", type=int, default=10)
    parser.add_argument("--experiment", action="append", choices=EXPERIMENTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = arguments.corpus or Path(folder, "generated")
        if not arguments.corpus:
            write_corpus(corpus, arguments.writers, 12, 6)

        def study():
            return sigverify.evaluate(corpus, out=folder, references=arguments.references, method=arguments.method)

        timed("scoring", study)
        timed("headline, from cached scores", study)
        for name in arguments.experiment or EXPERIMENTS:
            if name in ("references", "evolution"):  # these score more than the headline does
                timed(f"{name}, with its own scoring", lambda name=name: sigverify.experiment(study(), name))
            cached = study()
            timed(name, lambda name=name, cached=cached: sigverify.experiment(cached, name))
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
