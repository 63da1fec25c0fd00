"""Loudness as ITU-R BS.1770 defines it, and bringing mono speech to one level.

ffmpeg can do both, but a script is levelled line by line, and two processes a line cost more than
the arithmetic. SciPy is imported on first use: it would add a second to the page's start.
"""

import numpy as np

from backend.media.audio import Samples

TARGET_LUFS = -16.0
CEILING_DBTP = -2.0  # a decibel under the usual limit, for MP3 and Opus to overshoot into
SILENT_LUFS = -70.0

_WEIGHTING_RATE = 48000
_K_WEIGHTING = (  # the standard's two biquads at that rate
    (1.53512485958697, -2.69169618940638, 1.19839281085285, 1.0, -1.69065929318241, 0.73248077421585),
    (1.0, -2.0, 1.0, 1.0, -1.99004745483398, 0.99007225036621),
)
_LIMITER_SECONDS = 0.012


def resample(samples: Samples, rate: int, to: int) -> Samples:
    from scipy.signal import resample_poly

    return np.asarray(resample_poly(samples, to, rate), dtype=np.float32)


def loudness(samples: Samples, rate: int) -> float:
    """Integrated loudness in LUFS: the mean of 400 ms blocks, without the quiet ones."""
    from scipy.signal import sosfilt

    if not len(samples):
        return SILENT_LUFS
    power = sosfilt(_K_WEIGHTING, resample(samples, rate, _WEIGHTING_RATE)) ** 2
    block = min(len(power), round(0.4 * _WEIGHTING_RATE))
    total = np.concatenate(([0.0], np.cumsum(power)))
    blocks = (total[block:] - total[:-block])[:: _WEIGHTING_RATE // 10] / block
    audible = blocks[blocks > 10 ** ((SILENT_LUFS + 0.691) / 10)]
    if not len(audible):
        return SILENT_LUFS
    return float(10 * np.log10(audible[audible > audible.mean() / 10].mean()) - 0.691)


def level(samples: Samples, rate: int, target: float = TARGET_LUFS) -> Samples:
    """The same sound at the target loudness, with its true peaks under the ceiling."""
    # Taming the peaks loses a little loudness, which the second pass makes up.
    for _ in range(2):
        gain = 10 ** ((target - loudness(samples, rate)) / 20)
        samples = _limit(samples * np.float32(gain), rate)
    return samples


def _limit(samples: Samples, rate: int) -> Samples:
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    true_peaks = np.abs(resample(samples, rate, 4 * rate)).reshape(-1, 4).max(axis=1)
    ceiling = 10 ** (CEILING_DBTP / 20)
    needed = ceiling / np.maximum(true_peaks, ceiling)
    # The average of a running minimum is smooth, and never above the gain that a sample needs.
    width = round(_LIMITER_SECONDS * rate) | 1
    gain = uniform_filter1d(minimum_filter1d(needed, width), width)
    return np.asarray(samples * gain, dtype=np.float32)
