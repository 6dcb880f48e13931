"""Train the separator on two cores, fit the page finder's ranking, and write both into resources.

python -m training CORPORA
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from sigverify_gui.base.arrays import Floats, Pixels
from sigverify_gui.base.resources import resource
from sigverify_gui.imaging.separation.network import WEIGHTS
from training import ranking
from training.export import in_whole_numbers
from training.model import WIDTHS, Separator
from training.samples import Material, Sample, gather, sample

STEPS, RATE = 20_000, 2.5e-3
BATCH, FRESH, REMEMBERED = 8, 5, 2000  # each batch also repeats some earlier samples
DECAY, CORE_WEIGHT, PAPER_WEIGHT = 0.05, 0.3, 0.04
WARM_UP_STEPS, COOLING_SHARE, REPORT_EVERY = 200, 0.7, 500


def _folded(planes: Pixels) -> Pixels:
    """Fold (planes, rows, columns) 2 by 2 into a last axis of channels, as the network's output is."""
    count, rows, columns = planes.shape
    cells = planes.reshape(count, rows // 2, 2, columns // 2, 2).transpose(1, 3, 0, 2, 4)
    return cells.reshape(rows // 2, columns // 2, 4 * count)


def _for_the_network(one: Sample) -> tuple[Pixels, Pixels, Pixels, Floats]:
    """Return the input, the truth and its weights, each with its channels last, and the cores."""
    inked = (one.planes[:3].max(0) > 90) | (one.truth[0] > 0)
    weights = one.known * np.where(inked, np.uint8(255), np.uint8(255 * PAPER_WEIGHT))
    return one.planes.transpose(1, 2, 0).copy(), _folded(one.truth), _folded(np.stack([weights] * 2)), one.core


class Batches(IterableDataset):
    def __init__(self, material: Material) -> None:
        self.material = material

    def __iter__(self) -> Iterator[list[Tensor]]:
        random, earlier = np.random.default_rng(0), list[tuple[Pixels, Pixels, Pixels, Floats]]()
        while True:
            fresh = [_for_the_network(sample(self.material, random)) for _ in range(FRESH)]
            earlier = [*earlier[-REMEMBERED:], *fresh]
            batch = fresh + [earlier[index] for index in random.integers(len(earlier), size=BATCH - FRESH)]
            yield [torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True)]


def back_propagate(model: Separator, batch: list[Tensor]) -> Tensor:
    """Find the gradient of the cross-entropy. Return the pixels' mean squared error and the cores' entropy.

    The pixels' gradient is written out, since their entropy itself would take a fifth of a step.
    """
    planes, truth, weights = (part.permute(0, 3, 1, 2).bfloat16().mul_(1 / 255) for part in batch[:3])
    with torch.autocast("cpu", torch.bfloat16):
        pixels, cores = model(planes)
    errors = pixels.detach().sigmoid().sub_(truth)
    gradient = weights.mul_(errors).mul_(8 / errors.numel())
    core = batch[3]
    entropy = nn.functional.binary_cross_entropy_with_logits(cores[:, 0].float(), core.clamp(0), (core >= 0).float())
    torch.autograd.backward([pixels, CORE_WEIGHT * entropy], [gradient, None])
    return torch.stack([(errors[0] * gradient[0]).float().sum() * BATCH, entropy.detach()])


def _as_matrix(filters: Tensor) -> Tensor:
    """Return a view with one row for each filter. Muon takes only matrices."""
    return filters.detach().permute(0, 2, 3, 1).view(len(filters), -1)


def train(model: Separator, material: Material) -> None:
    """Muon moves the inner filters, and AdamW the rest."""
    inner = {one: _as_matrix(one) for one in model.parameters() if one.ndim == 4 and min(one.shape[:2]) >= WIDTHS[0]}
    optimisers = (
        torch.optim.Muon(inner.values(), RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([one for one in model.parameters() if one not in inner], RATE, weight_decay=0),
    )
    start, totals = time.monotonic(), torch.zeros(2)
    batches = DataLoader(Batches(material), None, num_workers=1, prefetch_factor=8)
    for step, batch in zip(range(1, STEPS + 1), batches, strict=False):
        model.zero_grad()
        totals += back_propagate(model, batch) / REPORT_EVERY
        for filters, matrix in inner.items():
            matrix.grad = _as_matrix(filters.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * min(step / WARM_UP_STEPS, 1, (1 - step / STEPS) / COOLING_SHARE)
            optimiser.step()
        if step % REPORT_EVERY == 0:
            print(f"{step} steps, {time.monotonic() - start:.0f} s: {totals[0]:.4f} {totals[1]:.4f}", flush=True)
            totals.zero_()


def exported(model: Separator, material: Material) -> bytes:
    random = np.random.default_rng(1000)
    planes = np.stack([sample(material, random).planes for _ in range(96)])
    return in_whole_numbers(model, torch.from_numpy(planes) / 255)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    options = parser.parse_args()
    torch.set_num_threads(1)  # the other core makes the samples
    cv2.setNumThreads(1)  # a process that is forked beside OpenCV's threads can hang
    material = gather(options.corpora)
    torch.manual_seed(0)
    model = Separator().to(memory_format=torch.channels_last)
    train(model, material)
    resource(WEIGHTS).write_bytes(exported(model, material))
    ranking.fit(options.corpora, material.letters)


if __name__ == "__main__":
    main()
