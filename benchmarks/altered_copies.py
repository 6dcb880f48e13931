"""What is done to a copied signature before it is submitted. Each takes a grey image and a random generator."""

import io

import numpy as np
from changes import CHANGES, broader, paper, photocopied, scaled, source
from PIL import Image, ImageChops, ImageDraw, ImageFont

from sigverify_gui.imaging.files.page import read_page
from sigverify_gui.imaging.ink import extract


def writing(image):
    """Return the corners (x, y) of the writing, and the grey level of its ink."""
    ink = extract(read_page(source(image), 1))
    points = ink.on_page(ink.line.points)
    rows, columns = np.rint(points).astype(int).clip(0, [image.height - 1, image.width - 1]).T
    return points.min(0)[::-1], points.max(0)[::-1], int(np.median(np.asarray(image)[rows, columns]))


def rescaled(image, random):
    return scaled(np.exp(random.uniform(np.log(0.6), np.log(1.6))))(image, None)


def stretched(image, random):
    """By 5%, along any axis."""
    angle, size = random.uniform(0, np.pi), np.array(image.size)
    axis, larger = np.array([np.cos(angle), np.sin(angle)]), np.int64(size + 0.06 * size.max())
    back = np.eye(2) + random.choice([-0.05, 0.05]) * np.outer(axis, axis)
    matrix = np.column_stack([back, size / 2 - back @ larger / 2]).ravel()
    return image.transform(tuple(larger), Image.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor=paper(image))


def turned(image, random):
    return CHANGES["any turn"](image, random.uniform(-180, 180))


def poor_jpeg(image, random):
    content = io.BytesIO()
    image.save(content, "JPEG", quality=int(random.integers(10, 31)))
    return Image.open(content)


def overwritten(marks):
    """`marks` is given a sheet to draw on, the corners of the writing and the generator."""

    def change(image, random):
        low, high, ink = writing(image)
        sheet = Image.new("L", image.size, 255)
        draw = ImageDraw.Draw(sheet)
        draw.ink = 255 * ink // paper(image)
        for path in marks(draw, low, high, random):
            draw.line(path.ravel().tolist(), width=max(2, round(np.hypot(*(high - low)) / 150)), joint="curve")
        return ImageChops.multiply(image, sheet)

    return change


def extra_strokes(_, low, high, random):
    along = np.linspace(0, 1, 40)[:, None]
    for _ in range(3):
        a, b, c, d = random.uniform(low, high) + random.uniform(-0.25, 0.25, (4, 2)) * (high - low)
        yield (1 - along) ** 3 * a + 3 * along * (1 - along) * ((1 - along) * b + along * c) + along**3 * d


def scribble(_, low, high, random):
    """Six loops over a quarter of the width."""
    along = np.linspace(0, 1, 200)
    phase, height = 12 * np.pi * along, np.interp(along, np.linspace(0, 1, 7), random.uniform(0.15, 0.4, 7))
    across = random.uniform(0, 0.75) + 0.25 * along + 0.03 * np.cos(phase)
    yield low + (high - low) * np.column_stack([across, 0.5 + height * np.sin(phase)])


def stamp(draw, low, high, random):
    """Two rings and a word, in the ink's own grey, so that no colour can part them from it."""
    centre, radius = low + random.uniform(0.2, 0.8, 2) * (high - low), 0.17 * np.hypot(*(high - low))
    draw.text(tuple(centre), "PAID", font=ImageFont.load_default(0.5 * radius), anchor="mm")
    phase = np.linspace(0, 2 * np.pi, 90)
    return [centre + share * radius * np.column_stack([np.cos(phase), np.sin(phase)]) for share in (1, 0.8)]


def line(_, low, high, random):
    yield low + (high - low) * np.column_stack([[-0.05, 1.05], random.uniform(0.1, 0.9, 2)])


def erased(image, random):
    """A band a fifth as wide as the writing."""
    (left, _), (right, _), _ = writing(image)
    start, rubbed = left + random.uniform(0, 0.8) * (right - left), image.copy()
    rubbed.paste(paper(image), (round(start), 0, round(start + 0.2 * (right - left)), image.height))
    return rubbed


def cropped(image, random):
    """A tenth to a quarter of the width, from either end."""
    (left, _), (right, _), _ = writing(image)
    lost = random.uniform(0.1, 0.25) * (right - left)
    start, end = (left + lost, image.width) if random.random() < 0.5 else (0, right - lost)
    return image.crop((round(start), 0, round(end), image.height))


def front(image, share):
    """Return the first part of the writing alone."""
    (left, _), (right, _), _ = writing(image)
    kept = image.copy()
    kept.paste(paper(image), (round(left + share * (right - left)), 0, *image.size))
    return kept


def in_turn(*stages):
    """One change, drawn at random, from each stage."""

    def change(image, random):
        for stage in stages:
            image = stage[random.integers(len(stage))](image, random)
        return image

    return change


ADDED = {marks.__name__.replace("_", " "): overwritten(marks) for marks in (extra_strokes, scribble, stamp, line)}
RESCAN = [stretched], [turned], [rescaled], [poor_jpeg]
ALTERATIONS = {
    "rescaled": rescaled,
    "stretched": stretched,
    "turned": turned,
    "poor JPEG": poor_jpeg,
    **ADDED,
    "erased": erased,
    "cropped": cropped,
    "photocopied": in_turn([turned], [broader], [photocopied]),
    "first four": in_turn(*RESCAN),
    "overwritten, first four": in_turn([*ADDED.values()], *RESCAN),
    "part lost, first four": in_turn([erased, cropped], *RESCAN),
    "everything": in_turn([erased, cropped], [*ADDED.values()], *RESCAN),
}
