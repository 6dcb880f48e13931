"""The inputs that `everything.py` times. Generated ones are made once in a folder, and used again."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from sigverify_gui.base.parallel import in_parallel
from sigverify_gui.synthetic import pages
from sigverify_gui.synthetic.corpus import write_corpus
from sigverify_gui.synthetic.writer import Writer

SEED = 900  # no test and no tuning uses this writer


@dataclass(frozen=True)
class Inputs:
    """A folder with references/, questioned/, batch/, pages/, gallery/ and corpus/ in it."""

    folder: Path

    def files(self, part):
        return sorted((self.folder / part).iterdir())


def _written(folder, count, make, dpi=300):
    folder.mkdir(parents=True, exist_ok=True)

    def write(number):
        if not (path := folder / f"{number:05}.png").exists():
            make(number).save(part := folder / f".{number}.png", compress_level=1, dpi=(dpi, dpi))
            part.rename(path)

    list(in_parallel(write, range(count)))
    return [folder / f"{number:05}.png" for number in range(count)]


def signatures(folder, count):
    """Distinct signatures for a batch: every tenth is an imitation."""
    writer = Writer(SEED)
    return _written(folder, count, lambda n: writer.genuine(100 + n) if n % 10 else writer.imitation(100 + n))


def _linked(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for number, file in enumerate(files):
        if not (copy := folder / f"{number:05}{file.suffix}").exists():
            shutil.copy(file, copy)


def generated(root, name, references, questioned, scale, batch, letters, writers):
    folder, writer = root / name, Writer(SEED)
    _written(folder / "references", references, lambda n: writer.genuine(n, scale=scale), 300 * scale)
    sign = writer.genuine, writer.imitation
    _written(folder / "questioned", questioned, lambda n: sign[n % 2](50 + n, scale=scale), 300 * scale)
    _linked(folder / "batch", signatures(root / "signatures", batch))
    _written(folder / "pages", letters, lambda n: pages.letter(SEED + n).image)
    if not (folder / "gallery").exists():
        write_corpus(folder / "corpus", writers, 9, 3, SEED)
        for one in sorted((folder / "corpus").iterdir()):
            _linked(folder / "gallery" / one.name, sorted(one.glob("genuine/*"))[:8])
    return Inputs(folder)


def real(root, corpus, letters, writers=10):
    """The first writer gives the case, and the first few writers the batch, the gallery and the corpus."""
    folder, chosen = (
        root / corpus.name,
        [one for one in sorted(corpus.iterdir()) if any(one.glob("forged/*"))][:writers],
    )
    genuine = sorted(chosen[0].glob("genuine/*"))
    _linked(folder / "references", genuine[:12])
    _linked(folder / "questioned", (genuine[12:22] + sorted(chosen[0].glob("forged/*")))[:20])
    _linked(folder / "batch", [file for one in chosen[1:] for file in sorted(one.glob("*/*"))])
    _linked(folder / "pages", [file for file in sorted(letters.iterdir()) if file.suffix != ".xml"][:20])
    for one in chosen:
        _linked(folder / "gallery" / one.name, sorted(one.glob("genuine/*"))[:8])
        shutil.copytree(one, folder / "corpus" / one.name, dirs_exist_ok=True)
    return Inputs(folder)
