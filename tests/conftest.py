import importlib
import io
import os
import pkgutil
import shutil
import sys
import threading
from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pypdfium2
import pytest
from hypothesis import settings
from PIL import Image, ImageChops, ImageDraw, ImageOps

import sigverify_gui
from sigverify_gui.base.lru_cache import LruCache
from sigverify_gui.case.analysis.compute import interpretations
from sigverify_gui.case.case import Case
from sigverify_gui.case.storage.autosave import Autosave
from sigverify_gui.engine.verification.finding import ComparisonOptions
from sigverify_gui.evaluation.corpus import open_corpus
from sigverify_gui.evaluation.folds import Partition
from sigverify_gui.evaluation.study import Plan, Study
from sigverify_gui.imaging import region
from sigverify_gui.imaging.files.source import Source
from sigverify_gui.imaging.region import SignatureRegion, Step
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import png, write_corpus
from sigverify_gui.synthetic.photographs import photograph
from sigverify_gui.synthetic.writer import Writer

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"


@pytest.fixture(scope="session", autouse=True)
def own_preferences(tmp_path_factory):
    """A window in a child process must not find, or change, the developer's own."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA.is_dir():
        pytest.skip("the research corpora are not beside the checkout, in ../shared/corpora")
    return CORPORA


@pytest.fixture(scope="session")
def scans(tmp_path_factory):
    """One generated writer's files: `references`, which lie in `folder`, and three to question. Never write here."""
    root, writer = tmp_path_factory.mktemp("evidence"), Writer(57)
    (root / "known").mkdir()

    def saved(name, image):
        (root / name).write_bytes(png(image))
        return root / name

    level = writer.genuine(21)
    turned = level.rotate(70, Image.Resampling.BICUBIC, expand=True, fillcolor=level.getpixel((0, 0)))
    return SimpleNamespace(
        folder=root / "known",
        references=[saved(f"known/{number + 1}.png", writer.genuine(number)) for number in range(5)],
        genuine=saved("will.png", writer.genuine(20)),
        imitation=saved("cheque.png", writer.imitation(0)),
        turned=saved("askew.png", turned),
    )


@pytest.fixture(scope="session")
def unusable(tmp_path_factory, scans):
    """Files that cannot be judged, each with a word that its message must hold."""
    root = tmp_path_factory.mktemp("unusable")
    (root / "a.png").write_bytes(b"")
    (root / "b.png").write_text("Dear Sir")
    (root / "c.png").write_bytes(scans.genuine.read_bytes()[:2000])
    Image.new("L", (600, 300), 240).save(root / "d.png")
    causes = {"a": "empty", "b": "not an image", "c": "damaged", "d": "blank", "e": "could not be opened"}
    return {root / f"{name}.png": cause for name, cause in causes.items()}


@pytest.fixture(scope="session")
def make_case(scans):
    """Return a function from files, and fields of the options or the state, to a case that is not yet worked out."""

    def make(references=scans.references, questioned=(scans.genuine, scans.imitation), **state):
        options = ComparisonOptions(**{name: state.pop(name) for name in vars(ComparisonOptions()) if name in state})
        case = Case(replace(Case().now.state, options=options, **state))
        case.add_references(map(Source.from_path, references))
        case.add_questioned(map(Source.from_path, questioned))
        return case

    return make


@pytest.fixture(scope="session")
def voted(make_case, scans):
    """The finished snapshot of the genuine signature, the imitation and the turned scan, under the retina vote."""
    return make_case(questioned=[scans.genuine, scans.imitation, scans.turned], method="retina-vote").compute()


@pytest.fixture(scope="session")
def combined(make_case, scans):
    """The same three under the combined method, with nothing declared."""
    return make_case(questioned=[scans.genuine, scans.imitation, scans.turned]).compute()


@pytest.fixture(scope="session")
def declaring(combined):
    """Return a function from fields of the options to that snapshot under them. Nothing is measured again."""

    def under(**options):
        now = replace(combined, state=replace(combined.state, options=ComparisonOptions(**options)))
        return now.including(interpretations(now))

    return under


@pytest.fixture(scope="session")
def pdf_text():
    """Return a function from a PDF to the text of all its pages, or of one, with single spaces between words."""

    def read(path, page=None):
        with pypdfium2.PdfDocument(path) as document:
            pages = list(document) if page is None else [document[page]]
            return " ".join(word for one in pages for word in one.get_textpage().get_text_bounded().split())

    return read


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """Two generated corpora, and an `out` folder whose `cache` every run shares. Never write to the corpora.

    `clean` has six writers with seven genuine and four forged signatures. `flawed` adds a writer with too few,
    a file that is no image, and three genuine signatures filed as forgeries, which any method must get wrong.
    """
    root = tmp_path_factory.mktemp("lab")
    clean, flawed = root / "clean", root / "flawed"
    write_corpus(clean, writers=6, genuine=7, forged=4)
    shutil.copytree(clean, flawed)
    (flawed / "writer 007" / "genuine").mkdir(parents=True)
    (flawed / "writer 007" / "genuine" / "01.png").write_bytes(png(Writer(6).genuine(0)))
    (flawed / "writer 002" / "genuine" / "letter.png").write_text("Dear Sir")
    for seed in range(3):
        (flawed / f"writer 00{seed + 1}" / "forged" / "misfiled.png").write_bytes(png(Writer(seed).genuine(30)))
    return SimpleNamespace(clean=clean, flawed=flawed, out=root / "out", cache=root / "out" / "cache")


@pytest.fixture(scope="session")
def one_writer(tmp_path_factory):
    """A corpus of one writer, with six genuine and two forged signatures. Never write to it."""
    folder = tmp_path_factory.mktemp("small") / "one"
    write_corpus(folder, writers=1, genuine=6, forged=2)
    return folder


@pytest.fixture(scope="session")
def make_study(lab):
    """Return a function from fields of the plan to a retina-vote study. `change` alters trials as they are scored."""

    def make(corpus=lab.clean, change=lambda trials: trials, **plan):
        class Altered(Study):
            def scored(self, *arguments, **options):
                return [trials and change(trials) for trials in super().scored(*arguments, **options)]

        usual = {"references": 3, "method": "retina-vote", "draws": 1, "partition": Partition("k-fold")}
        return Altered(open_corpus(corpus), Plan(**usual | plan), lab.cache)

    return make


@pytest.fixture(scope="session")
def alter():
    """What happens to a grey scan in real casework, as functions from one image to another."""

    def paper(image):
        return int(np.median(image))

    def shadowed(image):
        shade = 1 - 0.5 / (1 + np.exp(-(np.arange(image.width) / image.width - 0.5) * 14))
        return Image.fromarray((np.asarray(image) * shade).astype(np.uint8))

    def blue_on_cream(image):
        ink = (1 - np.asarray(image) / paper(image)).clip(0)[..., None]
        return Image.fromarray((np.array([247, 238, 208]) * (1 - ink * [0.95, 0.85, 0.25])).astype(np.uint8))

    def ruled(image):
        lined, row = ImageOps.expand(image, (40, 0), paper(image)), round(0.6 * image.height)
        ImageDraw.Draw(lined).line([0, row, lined.width, row + 3], 60, 2)
        return lined

    def stamped(image):
        stamp, centre = Image.new("RGB", image.size, "white"), (image.width * 0.6, image.height * 0.5)
        for radius in (0.4 * image.height, 0.3 * image.height):
            ImageDraw.Draw(stamp).circle(centre, radius, outline=(215, 70, 80), width=4)
        return ImageChops.multiply(blue_on_cream(image), stamp)

    def rescanned(image):
        turned, content = image.rotate(3, Image.Resampling.BICUBIC, expand=True, fillcolor=paper(image)), io.BytesIO()
        ImageOps.scale(turned, 0.8, Image.Resampling.LANCZOS).save(content, "JPEG", quality=75)
        return Image.open(content)

    return SimpleNamespace(**{one.__name__: one for one in (shadowed, blue_on_cream, ruled, stamped, rescanned)})


@pytest.fixture(scope="session")
def documents(tmp_path_factory):
    """Pages for the writer of `scans`, each with its `path`, `image` and true `boxes`. Never write beside them.

    The signature on `will` is the first of the references in `scans`; `others` are the five that follow it.
    `two_pages` is a file of `unsigned` and then `will`.
    """
    root = tmp_path_factory.mktemp("documents")

    def saved(name, document):
        (root / name).write_bytes(png(document.image))
        return SimpleNamespace(path=root / name, image=document.image, boxes=document.boxes)

    others = [saved(f"known {n}.png", pages.Document(Writer(57).genuine(n), ())).path for n in range(1, 6)]
    will, unsigned = pages.letter(57), pages.letter(57, signatures=0)
    witnessed = pages.letter(57, signatures=3)
    twice = pages.letter(57, signatures=2).image  # with a second signature of the testator's name, below the first
    twice.paste(ImageOps.autocontrast(Writer(57).genuine(9, scale=0.55), (0, 50)), (250, 1750))
    unsigned.image.copy().save(root / "will.tif", save_all=True, append_images=[will.image.copy()])
    return SimpleNamespace(
        others=others,
        two_pages=root / "will.tif",
        will=saved("signed.png", will),
        witnessed=saved("witnessed.png", witnessed),
        signed_twice=saved("signed twice.png", pages.Document(twice, witnessed.boxes[:2])),
        unsigned=saved("unsigned.png", unsigned),
        sheet=saved("sheet.png", pages.sheet(57)),
        stranger=saved("stranger.png", pages.Document(Writer(3).genuine(0), ())),
        stranger_again=saved("stranger again.png", pages.Document(Writer(3).genuine(1), ())),
    )


@pytest.fixture(scope="session")
def on_desk(tmp_path_factory):
    """A will without its signing line, photographed at 35°: its file, the photograph, the flat page and the box."""
    flat = pages.letter(3)
    flat.image.paste(255, (190, 1502, 750, 1508))
    photo, path = photograph(flat.image, 35, 30, 4), tmp_path_factory.mktemp("photograph") / "on-desk.png"
    photo.image.save(path, compress_level=1)
    return SimpleNamespace(path=path, photo=photo, flat=flat, box=photo.box(flat.boxes[0]))


@pytest.fixture(scope="session")
def all_kept():
    """Return a function from a picture to its region with everything brushed back: a true curve passes for print."""

    def whole(image):
        brush = Step("restore", ((0, image.height // 2), (image.width, image.height // 2)), image.height)
        return SignatureRegion(Source.from_bytes("drawn.png", png(image)), box=(0, 0, *image.size), steps=(brush,))

    return whole


@pytest.fixture(scope="session")
def overlap():
    """Return the intersection over union of two boxes, each given by its corners or as the command prints it."""

    def corners(box):
        if isinstance(box, dict):
            return np.array([[box["x"], box["y"]], [box["x"] + box["width"], box["y"] + box["height"]]])
        return np.reshape(box, (2, 2))

    def measure(one, other):
        (a, b), (c, d) = corners(one), corners(other)
        shared = (np.minimum(b, d) - np.maximum(a, c)).clip(0).prod()
        return shared / ((b - a).prod() + (d - c).prod() - shared)

    return measure


@pytest.fixture(scope="session")
def saved_case(make_case, tmp_path_factory):
    """The file of a finished case, with the genuine signature and the imitation. Copy it before changing it."""
    path = tmp_path_factory.mktemp("saved") / "case.sigcase"
    with Autosave(make_case()) as autosave:
        autosave.move_to(path).result()
        autosave.case.compute()
    return path


@pytest.fixture(scope="session")
def authorised_case(saved_case, tmp_path_factory):
    """That case once authorised, beside its report `signed.pdf`. Copy it before changing it."""
    path = Path(shutil.copy(saved_case, tmp_path_factory.mktemp("authorised")))
    sigverify_gui.write_report(path, path.with_name("signed.pdf"), authorise="The examiner")
    return path


@pytest.fixture
def next_engine(monkeypatch):
    """Return a function that makes this program the next engine version."""

    def become():
        for name, module in list(sys.modules.items()):
            if name.startswith("sigverify_gui.") and "ENGINE_VERSION" in vars(module):
                monkeypatch.setattr(module, "ENGINE_VERSION", module.ENGINE_VERSION + 1)

    return become


@pytest.fixture(scope="session")
def will(tmp_path_factory):
    """A `page` signed by three people, a `folder` of five references for each of the `names`, and a `stranger`."""
    root, names = tmp_path_factory.mktemp("will"), ["A testator", "B witness", "C witness"]
    for seed, name in enumerate(names, 40):
        (root / "known" / name).mkdir(parents=True)
        for number in range(1, 6):
            (root / "known" / name / f"{number}.png").write_bytes(png(Writer(seed).genuine(number)))
    pages.letter(40, signatures=3).image.save(root / "will.png", dpi=(200, 200))
    (root / "stranger.png").write_bytes(png(Writer(90).genuine(0)))
    (root / "imitation.png").write_bytes(png(Writer(41).imitation(0)))
    files = {name: root / f"{name}.png" for name in ("stranger", "imitation")}
    return SimpleNamespace(folder=root / "known", names=names, page=root / "will.png", **files)


@pytest.fixture
def calls_to(monkeypatch):
    """Return a function that watches some functions, wherever they were imported, and gives the list of their calls.

    Each call has the function's `name`, its `first` argument and its `thread`. No page is remembered from before.
    """
    for module in pkgutil.walk_packages(sigverify_gui.__path__, "sigverify_gui."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    monkeypatch.setattr(region, "_recent_searches", LruCache(region._bytes_held, region.KEPT_PAGES_BYTES, 0))

    def recording(function, calls):
        def recorded(first, *arguments, **options):
            calls.append(SimpleNamespace(name=function.__name__, first=first, thread=threading.current_thread()))
            return function(first, *arguments, **options)

        return recorded

    def watch(*functions):
        calls = []
        modules = [module for name, module in list(sys.modules.items()) if name.startswith("sigverify_gui.")]
        for function, module in product(functions, modules):
            for name in [name for name, value in vars(module).items() if value is function]:
                monkeypatch.setattr(module, name, recording(function, calls))
        return calls

    return watch
