"""A convolutional network as plain weights. It plays with numpy alone."""

import base64
import math
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

from harness.core.game import Episode
from harness.errors import InputError
from harness.games.flappy.episode import FlappyEpisode
from harness.optional.environment.silhouette import MAX_PICTURE_SIDE, silhouette
from harness.schema import Settings

Weights = NDArray[np.float32]
Width = Annotated[int, Field(ge=1, le=4096)]
MAX_PATCH_VALUES = 20_000_000
MAX_WEIGHTS = 2_500_000  # keeps champion.json within its size limit


def pack(arrays: Sequence[Weights]) -> str:
    """The arrays as text: little-endian 32-bit floats in base64."""
    return base64.b64encode(b"".join(array.astype("<f4").tobytes() for array in arrays)).decode()


def unpack(text: str, shapes: Sequence[Sequence[int]]) -> list[Weights]:
    """Reads what `pack` wrote, as arrays of these shapes."""
    flat = np.frombuffer(base64.b64decode(text, validate=True), "<f4")
    ends = np.cumsum([math.prod(shape) for shape in shapes])
    if len(flat) != ends[-1] or not np.isfinite(flat).all():
        raise ValueError(f"weights: expected {ends[-1]:,} finite numbers, found {len(flat):,}")
    return [part.reshape(shape) for part, shape in zip(np.split(flat, ends), shapes, strict=False)]


class Vision(Settings):
    """What a network sees, and the layers that it sees with."""

    side: int = Field(ge=8, le=MAX_PICTURE_SIDE)
    frames: int = Field(ge=1, le=16)
    convolutions: tuple[tuple[Width, Width, Width], ...] = Field(min_length=1, max_length=16)

    def shapes(self, hidden: Sequence[int]) -> list[tuple[int, ...]]:
        """The shapes of each layer's weights and then its biases, ending in two Q-values."""
        shapes: list[tuple[int, ...]] = []
        channels = self.frames
        side = self.side
        for filters, size, stride in self.convolutions:
            if size > side:
                raise ValueError(
                    f"convolutions: a filter of {size} is wider than its input, {side}"
                )
            shapes += [(filters, channels, size, size), (filters,)]
            side = (side - size) // stride + 1
            if channels * (size * side) ** 2 > MAX_PATCH_VALUES:
                raise ValueError("convolutions: too large to compute; raise a stride")
            channels = filters
        width = channels * side * side
        for units in (*hidden, 2):
            shapes += [(units, width), (units,)]
            width = units
        if sum(map(math.prod, shapes)) > MAX_WEIGHTS:
            raise ValueError(f"the network has more than {MAX_WEIGHTS:,} weights; shrink it")
        return shapes


class PixelNetwork(Vision):
    """A policy that sees the last few pictures. Its output is one Q-value less the other."""

    hidden: tuple[Width, ...]
    weights: str

    @model_validator(mode="after")
    def _weights_fit(self) -> Self:
        _ = self.layers
        return self

    @cached_property
    def layers(self) -> list[tuple[Weights, Weights]]:
        """Each layer's weights and biases."""
        arrays = unpack(self.weights, self.shapes(self.hidden))
        return list(zip(arrays[::2], arrays[1::2], strict=True))

    def q_values(self, pictures: NDArray[np.uint8]) -> Weights:
        """The value of each action, for a stack of frames with the oldest first."""
        signal: Any = pictures.astype(np.float32) / 255
        for (filters, size, stride), (weight, bias) in zip(
            self.convolutions, self.layers, strict=False
        ):
            windows = sliding_window_view(signal, (size, size), (1, 2))[:, ::stride, ::stride]
            side = windows.shape[1]
            patches = windows.transpose(0, 3, 4, 1, 2).reshape(-1, side * side)  # one a column
            filtered = weight.reshape(filters, -1) @ patches
            signal = np.maximum(filtered + bias[:, None], 0).reshape(filters, side, side)
        for weight, bias in self.layers[len(self.convolutions) : -1]:
            signal = np.maximum(weight @ signal.ravel() + bias, 0)
        weight, bias = self.layers[-1]
        values: Weights = weight @ signal.ravel() + bias
        return values

    @cached_property
    def seen(self) -> deque[NDArray[np.uint8]]:
        """The last few pictures, which are black when an episode begins."""
        return deque([np.zeros((self.side, self.side), np.uint8)] * self.frames, self.frames)

    def see_episode(self, episode: Episode) -> NDArray[np.uint8]:
        """The present frame, which it is given in place of sensors."""
        if not isinstance(episode, FlappyEpisode):
            raise InputError("this game has no picture for a network to see")
        return silhouette(episode, self.side)

    def __call__(self, picture: ArrayLike) -> list[float]:
        self.seen.append(np.asarray(picture))
        rest, act = self.q_values(np.stack(self.seen))
        return [float(act - rest)]

    def reset(self) -> None:
        vars(self).pop("seen", None)

    def as_data(self) -> dict[str, Any]:
        return self.model_dump()


class PixelsFile(Settings):
    """The keys of a pixel network's champion.json, apart from those of its game."""

    pixels: PixelNetwork
    origin: dict[str, Any] = Field(default_factory=dict)
