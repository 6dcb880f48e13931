"""A figure as SVG of a fixed size, whatever the screen."""

import base64
import io
from collections.abc import Iterator
from dataclasses import replace
from xml.sax.saxutils import escape

import cv2
import numpy as np
from PIL import Image

from sigverify_gui.base.arrays import Floats
from sigverify_gui.figures.scene import LIGHT, Area, Figure, Layer, Line, Markers, Picture, Text, legend_key, xy
from sigverify_gui.imaging.tracing.line import CentreLine

_ANCHORS = {"left": "start", "centre": "middle", "right": "end"}
_PLOT_MARGINS = 58, 8, 12, 42  # left, top, right, bottom
_LEGEND_ROW, _LETTER_WIDTH = 18, 5.6
_IDENTITY = np.eye(2, 3)
PIXELS_PER_UNIT = 3  # a unit is 1/96 inch, so pictures print at about 300 dpi
JPEG_QUALITY = 90
UNSEEN = 0.04  # units that a line may stray when points are dropped from it: a hundredth of a millimetre


def to_svg(figure: Figure, width: float, height: float, lossless: bool = False) -> str:
    """Return the figure without its title and caption. Sizes are in CSS pixels.

    A JPEG goes into a PDF as it is, which is several times quicker and smaller than a lossless picture.
    """
    legend, rows = _legend(figure, 0 if figure.on_paper else _PLOT_MARGINS[0], width)
    left, top, right, bottom = (0, 0, 0, 0) if figure.on_paper else _PLOT_MARGINS
    left, bottom = min(left, left if figure.y.shown else right + 6), min(bottom, bottom if figure.x.label else 22)
    top += rows * _LEGEND_ROW
    size = np.array([width - left - right, height - top - bottom])
    scale = size / (figure.x.high - figure.x.low, figure.y.high - figure.y.low)
    scale = np.full(2, scale.min()) if figure.on_paper else scale * (1, -1)
    middle = np.array([figure.x.low + figure.x.high, figure.y.low + figure.y.high]) / 2
    to_page = np.column_stack([np.diag(scale), (left, top) + size / 2 - scale * middle])
    return "".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" height="{height}"',
            ' font-family="Libertinus Serif, DejaVu Sans Mono" stroke-linejoin="round" stroke-linecap="round">',
            f'<clipPath id="plot"><rect x="{left}" y="{top}" width="{size[0]}" height="{size[1]}"/></clipPath>',
            *([] if figure.on_paper else _axes(figure, to_page, height)),
            '<g clip-path="url(#plot)">',
            *(_layer(layer, to_page, lossless) for layer in figure.layers),
            "</g>",
            *(_layer(layer, _IDENTITY) for layer in legend),
            "</svg>",
        ]
    )


def logo_svg(png: bytes) -> str:
    """Return a PNG inside an SVG, which unlike bytes can travel in JSON."""
    with Image.open(io.BytesIO(png)) as image:
        size = f'width="{image.width}" height="{image.height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{_address(png, "png")}"/></svg>'


def sketch_svg(sketch: CentreLine) -> str:
    """Return a thumbnail of a centre line."""
    down, right = (sketch.points.max(0).astype(int) + 8).tolist()
    strokes = "".join(f"M{_path(_thinned(stroke[:, ::-1] + 4.0, 0.7))}" for stroke in sketch.strokes())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {right} {down}"><path d="{strokes}" fill="none"'
        f' stroke="{LIGHT["ink"]}" stroke-width="2.4" stroke-linejoin="round" stroke-linecap="round"/></svg>'
    )


def _address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _legend(figure: Figure, left: float, width: float) -> tuple[list[Layer], int]:
    layers: list[Layer] = []
    x, row = left, 0
    for entry in figure.legend:
        length = 38 + _LETTER_WIDTH * len(entry.label)
        if x > left and x + length > width:
            x, row = left, row + 1
        layers += legend_key(entry, x, (row + 0.55) * _LEGEND_ROW)
        x += length
    return layers, row + 1 if layers else 0


def _axes(figure: Figure, to_page: Floats, height: float) -> Iterator[str]:
    x, y = figure.x, figure.y
    for at, text in x.ticks:
        yield _layer(Line(xy(at, [y.low, y.high]), "faint", 0.5), to_page)
        yield _layer(Text(at, y.low, text, "muted", offset=(0, 11)), to_page)
    for at, text in y.ticks:
        yield _layer(Line(xy([x.low, x.high], at), "faint", 0.5), to_page)
        yield _layer(Text(x.low, at, text, "muted", align="right", offset=(-5, 0)), to_page)
    yield _layer(Line(xy([x.low, x.low, x.high], [y.high, y.low, y.low])[not y.shown :], "muted", 0.8), to_page)
    across, down = to_page @ ((x.low + x.high) / 2, (y.low + y.high) / 2, 1)
    yield _layer(Text(across, height - 11, x.label, size=12), _IDENTITY)
    yield f'<g transform="rotate(-90)">{_layer(Text(-down, 10, y.label, size=12), _IDENTITY)}</g>'


def _path(points: Floats) -> str:
    return ("{:.2f},{:.2f} " * len(points)).format(*points.ravel().tolist())


def _thinned(points: Floats, stray: float = UNSEEN) -> Floats:
    if len(points) < 16 or not np.isfinite(points).all():
        return points
    # OpenCV takes a line that ends where it began for a polygon, and leaves it open.
    return np.vstack([cv2.approxPolyDP(points[:-1].astype(np.float32), stray, closed=False)[:, 0], points[-1]])


def _layer(layer: Layer, to_page: Floats, lossless: bool = False) -> str:
    if isinstance(layer, Picture):
        return _picture(layer, to_page, lossless)
    if isinstance(layer, Text):
        x, y = to_page @ (layer.x, layer.y, 1) + layer.offset
        return _text(replace(layer, x=x, y=y))
    points, colour = layer.points @ to_page[:, :2].T + to_page[:, 2], LIGHT[layer.role]
    if isinstance(layer, Line):
        stroke = (
            f'stroke="{layer.colour(LIGHT)}" stroke-width="{layer.width}"' + ' stroke-dasharray="4 4"' * layer.dashed
        )
        return f'<polyline points="{_path(_thinned(points))}" fill="none" {stroke}/>'
    if isinstance(layer, Area):
        return f'<polygon points="{_path(_thinned(points))}" fill="{colour}" fill-opacity="{layer.opacity}"/>'
    return _markers(layer, points, colour)


def _markers(layer: Markers, points: Floats, colour: str) -> str:
    if (outline := layer.outline) is not None:
        return "".join(f'<polygon points="{_path(point + outline)}" fill="{colour}"/>' for point in points)
    ring = layer.shape == "ring"
    paint = f'fill="white" stroke="{colour}" stroke-width="2"' if ring else f'fill="{colour}"'
    return "".join(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{layer.size / 2 - ring}" {paint}/>' for x, y in points)


def _text(text: Text) -> str:
    style = f'font-size="{text.size + 0.5}" font-weight="{"bold" if text.bold else "normal"}"'
    place = f'x="{text.x:.2f}" y="{text.y + 0.34 * text.size:.2f}" text-anchor="{_ANCHORS[text.align]}"'
    halo = ' stroke="white" stroke-width="4" paint-order="stroke"' if text.halo else ""
    return f'<text {place} {style} fill="{LIGHT[text.role]}"{halo}>{escape(text.text)}</text>'


def _picture(picture: Picture, to_page: Floats, lossless: bool) -> str:
    matrix = to_page @ np.vstack([picture.matrix, (0, 0, 1)])
    (height, width, *_), content = picture.pixels.shape, io.BytesIO()
    scale = min(PIXELS_PER_UNIT * np.hypot(*matrix[:, :2]).max(), 1)
    size = max(round(scale * width), 1), max(round(scale * height), 1)
    pixels = cv2.resize(picture.pixels, size, interpolation=cv2.INTER_AREA)
    kind = "png" if lossless else "jpeg"
    Image.fromarray(pixels).save(content, kind, compress_level=1, quality=JPEG_QUALITY, subsampling=0)
    numbers = " ".join(f"{value:.6f}" for value in matrix.T.ravel())
    return (
        f'<image width="{width}" height="{height}" preserveAspectRatio="none" transform="matrix({numbers})"'
        f' href="{_address(content.getvalue(), kind)}"/>'
    )
