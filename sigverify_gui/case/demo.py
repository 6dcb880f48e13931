"""A case made of generated signatures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PIL import Image

from sigverify_gui.base.parallel import Progress, in_parallel, silent
from sigverify_gui.case.case import Case
from sigverify_gui.case.state import Details
from sigverify_gui.copies.check import register
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.synthetic.corpus import png
from sigverify_gui.synthetic.writer import DEMO_SEED, Writer

REFERENCES = 12
TURNED_DEG = 38


def demo_case(progress: Progress = silent) -> Case:
    """Return twelve references, then the same writer's signature, an imitation, and a turned scan."""
    writer = Writer(DEMO_SEED)

    def askew() -> Image.Image:
        image = writer.genuine(REFERENCES + 1)
        return image.rotate(TURNED_DEG, Image.Resampling.BICUBIC, expand=True, fillcolor=image.getpixel((0, 0)))

    makers: list[tuple[str, Callable[[], Image.Image]]] = [
        *((f"{number + 1:02}", partial(writer.genuine, number)) for number in range(REFERENCES)),
        ("same-writer", partial(writer.genuine, REFERENCES)),
        ("imitation", partial(writer.imitation, 0)),
        ("turned", askew),
    ]
    made = in_parallel(lambda one: _source(one[0], one[1]()), makers, "Generating signatures", progress)
    sources = list(made)
    case = Case(replace(Case().now.state, details=Details("Demo"), generated=True))
    case.add_references(sources[:REFERENCES])
    case.add_questioned(sources[REFERENCES:])
    case.clear_undo()
    return case


def rehearse(progress: Progress = silent) -> None:
    """Work through a tiny case, so that every compiled loop is loaded before a real one needs it.

    After its first call, `progress` is given no stage, and serves only to cancel.
    """
    progress("Getting ready", 0, 0)
    sources = [_source(str(number), Writer(DEMO_SEED).genuine(number, scale=0.6)) for number in range(4)]
    case = Case()
    case.add_references(sources[1:])
    case.add_questioned(sources[:1])
    now = case.compute(lambda *_: progress("", 0, 0))
    model = now.known().model
    assert model is not None
    register(model.imprints[0], model.imprints[1], rigid=True)


def _source(name: str, image: Image.Image) -> Source:
    return Source.from_bytes(f"generated-{name}.png", png(image))
