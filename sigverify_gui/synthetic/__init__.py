"""Generated signatures, for the demo, the tests and the benchmarks.

A seed fixes a writer's action plan (`plan`, built from the forms in `letters`). Each sample varies that
plan (`variation`), executes it as a pen movement (`motion`) and lays it on paper (`ballpoint`).
"""

from sigverify_gui.synthetic.corpus import png, write_corpus
from sigverify_gui.synthetic.writer import DEMO_SEED, Writer

__all__ = ["DEMO_SEED", "Writer", "png", "write_corpus"]
