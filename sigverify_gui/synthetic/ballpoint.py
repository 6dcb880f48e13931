"""Laying a pen's path on paper, and scanning it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from sigverify_gui.base.arrays import Floats, Pixels, Record
from sigverify_gui.synthetic.plan import Points

MARGIN_PX = 36


@dataclass(frozen=True)
class PenPath(Record):
    """Where the pen touched the paper, at even steps along the line. Lengths are pixels at scale 1."""

    points: Points
    flow: Floats
    """How much ink each point receives, 1 on average."""
    step_px: float


def scan(path: PenPath, random: Generator, scale: float, pen: float) -> Pixels:
    """Return the grey image of a pen's path.

    The pen and the paper are chosen at random here, where the writer is unknown, so they cannot reveal an imitation.
    """
    paper = random.uniform(240, 251)
    density = random.uniform(1.5, 2.0)
    radius_px = random.uniform(1.8, 2.15) * pen
    left = path.points.real.min() - MARGIN_PX
    top = path.points.imag.max() + MARGIN_PX
    columns = path.points.real - left
    rows = top - path.points.imag
    shape = (_pixels(rows.max() + MARGIN_PX, scale), _pixels(columns.max() + MARGIN_PX, scale))

    radii_px = radius_px * path.flow**0.4
    # A disc dragged over a point covers it for one diameter, so this leaves `density` on the centre line.
    doses = density * path.flow * path.step_px / (2 * radii_px)
    ink = _stamp(shape, rows * scale - 0.5, columns * scale - 0.5, radii_px * scale, doses)

    grain = _grain(shape, random)
    image = paper + 1.3 * grain
    inked = np.flatnonzero(ink > 0)
    # The paper's high spots take more ink. Even the thickest ink reflects a little.
    absorbed = ink[inked] * np.maximum(1 + 0.13 * grain[inked], 0)
    image[inked] *= 0.1 + 0.9 * np.exp(-absorbed)
    return np.clip(image + 0.5, 0, 255).astype(np.uint8).reshape(shape)


def _pixels(length_px: float, scale: float) -> int:
    return max(1, round(math.ceil(length_px) * scale))


def _stamp(shape: tuple[int, int], rows: Floats, columns: Floats, radii: Floats, doses: Floats) -> Floats:
    """Add up soft-edged discs, and return the flattened image."""
    reach = math.ceil(radii.max() + 0.5)
    down, across = np.mgrid[1 - reach : reach + 1, 1 - reach : reach + 1].reshape(2, -1)
    whole_rows = np.floor(rows).astype(np.intp)
    whole_columns = np.floor(columns).astype(np.intp)
    dy = down.astype(np.float32) - (rows - whole_rows).astype(np.float32)[:, None]
    dx = across.astype(np.float32) - (columns - whole_columns).astype(np.float32)[:, None]
    cover = np.minimum((radii + 0.5).astype(np.float32)[:, None] - np.sqrt(dx * dx + dy * dy), 1)
    discs, offsets = np.nonzero(cover > 0)
    # Only a pen wider than the margin reaches the edge.
    places = np.ravel_multi_index(
        (whole_rows[discs] + down[offsets], whole_columns[discs] + across[offsets]), shape, mode="clip"
    )
    return np.asarray(np.bincount(places, cover[discs, offsets] * doses[discs], math.prod(shape)), float)


def _grain(shape: tuple[int, int], random: Generator) -> Floats:
    """Return flattened noise of about unit variance, in specks a pixel or two across."""
    noise = np.frombuffer(random.bytes(shape[0] * shape[1]), np.uint8).reshape(shape).astype(np.float32)
    return (np.asarray(cv2.GaussianBlur(noise, (3, 3), 0.7), np.float32).ravel() - 127.5) / 31
