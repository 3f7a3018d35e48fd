"""Encodes a scene frame by frame, so that memory does not grow with its length."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import av
import numpy as np
import pygame
from av.filter import Graph

from harness.files.writing import replacing
from harness.views.window.scene import Scene


class _Encoding(NamedTuple):
    codec: str
    pixels: str
    options: dict[str, str]
    fastest: int  # frames a second


FORMATS = {
    ".gif": _Encoding("gif", "pal8", {}, 50),  # viewers slow a quicker one right down
    ".mp4": _Encoding("libx264", "yuv420p", {"crf": "20", "preset": "fast"}, 1000),
}


def record_scene(scene: Scene, path: Path, frames: float) -> None:
    """Writes so many frames, or all of a show that ends, as a GIF or an MP4 by the suffix."""
    # An absolute path, because FFmpeg would read `a:b.gif` as a protocol.
    with replacing(path.absolute()) as draft:
        try:
            _encode(scene, draft, frames)
        except av.FFmpegError as error:
            raise OSError(error.strerror) from None


def mp4_of(scene: Scene, frames: float) -> bytes:
    """The scene as the bytes of an MP4, for a page or a notebook."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "scene.mp4")
        record_scene(scene, path, frames)
        return path.read_bytes()


def _encode(scene: Scene, path: Path, frames: float) -> None:
    kind = path.suffix.lower()
    codec, pixels, options, fastest = FORMATS[kind]
    rate = min(scene.art.frame_rate, fastest)
    with av.open(str(path), "w", kind.removeprefix(".")) as video:
        stream: Any = video.add_stream(codec, rate, options)
        encoder = stream.codec_context
        encoder.width, encoder.height = scene.size
        encoder.pix_fmt = pixels
        pictures = _pictures(scene, frames, rate)
        if kind == ".gif":
            pictures = _with_palette(pictures, scene.size, rate)
        for picture in pictures:
            video.mux(stream.encode(picture))
        video.mux(stream.encode())


def _pictures(scene: Scene, frames: float, rate: int) -> Iterator[av.VideoFrame]:
    surface = pygame.Surface(scene.size, depth=32)
    count = 0
    while count < frames and not scene.finished:
        scene.step()
        scene.draw(surface)
        rows = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8)
        picture = av.VideoFrame.from_ndarray(rows.reshape(scene.size[1], -1, 3), "rgb24")
        picture.pts = count
        picture.time_base = Fraction(1, rate)
        count = count + 1
        yield picture


def _with_palette(
    pictures: Iterator[av.VideoFrame], size: tuple[int, int], rate: int
) -> Iterator[Any]:
    """The frames with one palette. It is made from the first 90, so as not to hold them all."""
    graph = Graph()
    source = graph.add(
        "buffer", "video_size={}x{}:pix_fmt=rgb24:time_base=1/{}".format(*size, rate)
    )
    split = graph.add("split")
    use = graph.add("paletteuse", "dither=none")
    first = graph.add("trim", "end_frame=90")
    palette = graph.add("palettegen", "max_colors=64")
    graph.link_nodes(source, split, use, graph.add("buffersink")).link_nodes(first, palette)
    split.link_to(first, 1)
    palette.link_to(use, 0, 1)
    graph.configure()
    for picture in chain(pictures, [None]):
        graph.push(picture)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.pull()
