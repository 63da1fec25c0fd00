"""Whisper's steps: hear a clip, tell its language, and write or time its words."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer

from backend.media.audio.samples import SPEECH_RATE, Samples
from backend.media.captions.transcript import Word, spread_words
from backend.models.roles.transcription import SQUEEZED_SECONDS, WINDOW_SECONDS
from backend.models.whisper import decoding, timing
from backend.models.whisper.network import Encoded, Network, Reader

_HOP = 160  # samples to a spectrogram frame
_STEP = 2 * _HOP  # samples to a step of the encoder's output
_WINDOW = WINDOW_SECONDS * SPEECH_RATE
_MARGIN = 25  # steps of silence that follow every clip
_PADDING_STRIDE = 3
_HINT_TOKENS = 200
_TRIAL_TOKENS = 32
_MULTILINGUAL_TOKENS = 51_865  # A checkpoint for English alone has one fewer.


@dataclass(frozen=True)
class Clip:
    encoded: Encoded
    samples: int
    language: str
    confidence: float  # the chance that `language` is right
    tokenizer: Any  # set to the language and the task


@dataclass(frozen=True)
class Reading:
    """A clip's text, as the decoder wrote it or was given it."""

    clip: Clip
    reader: Reader
    chances: list[float]  # of the reader's last tokens, which are those after the prompt

    @property
    def text(self) -> str:
        return str(self.clip.tokenizer.decode(self.reader.tokens[self._start :]))

    @property
    def _start(self) -> int:
        return len(self.reader.tokens) - len(self.chances)

    def words(self) -> list[Word]:
        clip, tokens, start = self.clip, self.reader.tokens, self._start
        places = [place for place in range(start, len(tokens)) if tokens[place] < clip.tokenizer.eot]
        if not places or clip.samples < 0.2 * SPEECH_RATE:
            return list(spread_words(self.text, 0, clip.samples / SPEECH_RATE))
        # The prompt's own tokens give a short text something to be compared with.
        opening = range(tokens.index(clip.tokenizer.sot), start - 1)
        rows = [*opening, *(place - 1 for place in places), places[-1]]
        step_seconds = max(1, clip.samples / _WINDOW) * _stride(clip.samples) * _STEP / SPEECH_RATE
        scores = np.stack([self.reader.attention[row][:, : clip.samples // _STEP] for row in rows])
        steps = timing.first_steps(timing.fit(scores)[len(opening) :])
        return timing.timed_words(
            clip.tokenizer,
            [tokens[place] for place in places],
            begins=[step * step_seconds for step in steps],
            chances=[self.chances[place - start] for place in places],
        )


class Whisper:
    """A loaded model, which is safe to call from any number of threads."""

    def __init__(self, folder: Path, cores: int, workers: int) -> None:
        self._network = Network(folder, cores, workers)
        self.turn = self._network.turn
        self._is_multilingual = self._network.config["vocab_size"] >= _MULTILINGUAL_TOKENS
        self._vocabulary = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._vocabulary.encode_special_tokens = True  # in a user's text they are only text
        self._spectrogram = FeatureExtractor(feature_size=self._network.config["num_mel_bins"])
        self._english = english = self._tokenizer("en", "transcribe")
        self._rules = decoding.Rules(
            end=english.eot,
            first_time=english.timestamp_begin,
            suppressed=list(english.non_speech_tokens),
            blank=english.encode(" ")[0],
        )
        self._last: tuple[tuple[bytes, bool], Encoded] | None = None

    def hear(self, samples: Samples, language: str | None, task: str) -> Clip:
        if len(samples) > SQUEEZED_SECONDS * SPEECH_RATE:
            raise ValueError(f"it hears {SQUEEZED_SECONDS} s at a time")
        if not self._is_multilingual and language not in (None, "en"):
            raise ValueError("it knows only English")
        encoded = self._encode(samples)
        chances = self._languages(encoded)
        language = language or self._best_written(encoded, chances)
        return Clip(
            encoded, len(samples), language, chances.get(language, 1), self._tokenizer(language, task)
        )

    def identify(self, samples: Samples, quickly: bool) -> tuple[str, float]:
        """Returns the language and its chance. `quickly` skips the padding, so 4 s cost a third as much."""
        chances = self._languages(encoded := self._encode(samples[:_WINDOW], quickly))
        language = next(iter(chances)) if quickly else self._best_written(encoded, chances)
        return language, chances[language]

    def write(self, clip: Clip, hint: str, check: Callable[[], None], expected: str = "") -> Reading:
        tokenizer, reader = clip.tokenizer, self._network.reader(clip.encoded)
        # Timestamps cost tokens, but without them a small Whisper often leaves speech untranslated.
        has_timestamps = tokenizer.task == tokenizer.translate
        # Neighbouring timestamps are always rivals, and a check of a known text forgives slips anyway.
        rules = replace(self._rules, has_timestamps=has_timestamps, has_beam=not (has_timestamps or expected))
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {hint}")[:_HINT_TOKENS]] if hint else []
        prompt = [*before, *tokenizer.sot_sequence, *[tokenizer.no_timestamps] * (not rules.has_timestamps)]
        guesses = tokenizer.encode(f" {expected}") if expected else ()
        return Reading(clip, reader, decoding.write(reader, prompt, rules, check, guesses))

    def align(self, clip: Clip, text: str) -> list[Word]:
        """Times a text that is already known, which takes one pass of the decoder."""
        tokenizer, reader = clip.tokenizer, self._network.reader(clip.encoded)
        prompt, tokens = [*tokenizer.sot_sequence, tokenizer.no_timestamps], tokenizer.encode(f" {text}")
        if len(prompt) + len(tokens) > decoding.CONTEXT_TOKENS:
            return list(spread_words(text, 0, clip.samples / SPEECH_RATE))
        logits = reader.read(prompt + tokens)[len(prompt) - 1 : -1, : tokenizer.eot]
        return Reading(clip, reader, list(map(decoding.chance_of, tokens, logits))).words()

    def detokenize(self, tokens: list[int]) -> str:
        if unknown := [token for token in tokens if not 0 <= token < self._vocabulary.get_vocab_size()]:
            raise ValueError(f"token id {unknown[0]} is out of its vocabulary")
        return str(self._vocabulary.decode(tokens, skip_special_tokens=False))

    def _encode(self, samples: Samples, quickly: bool = False) -> Encoded:
        """Encodes a clip, and caches the last: speech that has just been checked is aligned next."""
        last, heard = self._last, (samples.tobytes(), quickly)
        if last and last[0] == heard:
            return last[1]
        positions = _positions(len(samples), with_padding=not quickly)
        length = len(positions) * _STEP
        padded = np.pad(samples, (0, max(0, length - len(samples))))
        # A longer clip loses frames evenly, and so is heard as faster speech at the same pitch.
        frames = np.arange(length // _HOP) * len(padded) // length
        spectrogram = np.ascontiguousarray(self._spectrogram(padded)[:, frames])
        encoded = self._network.encode(spectrogram, positions, _stride(len(samples)))
        self._last = heard, encoded
        return encoded

    def _languages(self, encoded: Encoded) -> dict[str, float]:
        """Returns each language's chance, from the likeliest down."""
        if not self._is_multilingual:
            return {"en": 1}
        first, stop = self._english.sot + 1, self._english.translate
        logits = self._network.reader(encoded).read([self._english.sot])[0, first:stop]
        codes = (self._vocabulary.id_to_token(token).strip("<|>") for token in range(first, stop))
        chances = {code: decoding.chance_of(number, logits) for number, code in enumerate(codes)}
        return dict(sorted(chances.items(), key=lambda each: -each[1]))

    def _best_written(self, encoded: Encoded, chances: dict[str, float]) -> str:
        def trial(language: str) -> list[float]:
            prompt = [*self._tokenizer(language, "transcribe").sot_sequence, self._english.no_timestamps]
            rules = replace(self._rules, most_tokens=_TRIAL_TOKENS)
            return decoding.write(self._network.reader(encoded), prompt, rules, check=lambda: None)

        return decoding.best_language(chances, trial)

    def _tokenizer(self, language: str, task: str) -> Any:
        if language == "yue" and self._vocabulary.token_to_id("<|yue|>") is None:
            language = "zh"  # before large-v3, Whisper heard Cantonese as Chinese
        return Tokenizer(self._vocabulary, self._is_multilingual, task, language)


def _stride(samples: int) -> int:
    """A squeezed clip only gets a first hearing, which can do with half the steps for half the work."""
    return 2 if samples > _WINDOW else 1


def _positions(samples: int, *, with_padding: bool) -> Any:
    """Chooses the steps of the window that are encoded: all that hold sound, and every third of the rest.

    Whisper was trained on whole windows, and makes more errors if the silence after a clip is cut off.
    A sample of that silence serves as well as all of it.
    """
    window = np.arange(_WINDOW // _STEP, dtype=np.int64)
    sound = math.ceil(samples / _STEP) + _MARGIN
    return np.r_[window[:sound], window[sound::_PADDING_STRIDE]] if with_padding else window[:sound]
