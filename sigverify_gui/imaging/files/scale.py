"""When the resolution that a file states is the scale of the paper, and so may give millimetres."""

import math

from PIL import ExifTags, Image

# 120 and 240 are left out. Few scanners use them, while Windows gives them to screenshots at 125% and 250%.
SCANNER_DPI = (100, 150, 200, 204, 250, 300, 360, 400, 500, 600, 720, 800, 1000, 1200, 1600, 2400, 3200, 4800)
FAX_LINES_PER_INCH = (98, 196)
_EXPOSURE = {
    ExifTags.Base.ExposureTime,
    ExifTags.Base.FNumber,
    ExifTags.Base.FocalLength,
    ExifTags.Base.FocalLengthIn35mmFilm,
    ExifTags.Base.ISOSpeedRatings,
    ExifTags.Base.LensModel,
}


def scanner_dpi(across: float, down: float) -> int | None:
    """Return the scanner's setting that the finer resolution is. None unless both are a scanner's or a fax's."""
    if _setting(min(across, down), SCANNER_DPI + FAX_LINES_PER_INCH) is None:
        return None
    return _setting(max(across, down), SCANNER_DPI)


def _setting(dpi: float, settings: tuple[int, ...]) -> int | None:
    return next((setting for setting in settings if math.isclose(setting, dpi, rel_tol=0.005)), None)


def is_photograph(image: Image.Image) -> bool:
    """Say whether the EXIF records a lens or an exposure. A make and model prove nothing: scanners write them too."""
    exif = image.getexif()
    return not _EXPOSURE.isdisjoint([*exif, *exif.get_ifd(ExifTags.IFD.Exif)])


def has_camera_shape(width: float, height: float) -> bool:
    """Say whether a picture is exactly 4:3 or 16:9, as cameras and screens are and no usual paper is."""
    ratio = max(width, height) / min(width, height)
    return any(math.isclose(ratio, shape, rel_tol=0.001) for shape in (4 / 3, 16 / 9))
