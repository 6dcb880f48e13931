"""Ways of looking at a scan that never reach a score: one colour channel, and more contrast."""

from dataclasses import dataclass

import cv2
import numpy as np

from sigverify_gui.figures.scene import Picture

CHANNELS = "All colours", "Red", "Green", "Blue"


@dataclass(frozen=True)
class Enhancement:
    channel: int = 0  # into `CHANNELS`
    contrast: float = 1.0  # the gain on each level's distance from the paper's

    def of(self, picture: Picture) -> Picture:
        pixels = picture.pixels
        if self.channel and pixels.ndim == 3:
            pixels = np.ascontiguousarray(pixels[..., self.channel - 1])
        if self.contrast != 1:
            paper = np.median(pixels[::4, ::4])
            levels = (255 - self.contrast * (paper - np.arange(256)) * 255 / max(paper, 1)).clip(0, 255)
            pixels = np.asarray(cv2.LUT(pixels, levels.astype(np.uint8)), np.uint8)
        return picture if pixels is picture.pixels else Picture(pixels, picture.matrix)

    def words(self, picture: Picture) -> list[str]:
        """Return what it does to a picture, for its title."""
        done = [f"{CHANNELS[self.channel].lower()} channel"] if self.channel and picture.pixels.ndim == 3 else []
        return [*done, f"contrast × {self.contrast:g}"] if self.contrast != 1 else done
