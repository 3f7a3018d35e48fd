"""Streams a show to ffmpeg, so that memory does not grow with its length."""

import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import pygame
from imageio_ffmpeg import get_ffmpeg_exe

from harness.display.show import Show
from harness.errors import RunError
from harness.files.writing import replacing
from harness.games.base import FRAME_RATE

# A palette made from every frame would keep them all in memory, so it comes from the first few.
_GIF_FILTER = (
    "split[all][first];[first]trim=end_frame=90,palettegen=max_colors=64[palette];"
    "[all][palette]paletteuse=dither=none"
)
FORMATS = {
    ".gif": ["-vf", _GIF_FILTER],
    ".mp4": ["-vcodec", "libx264", "-pix_fmt", "yuv420p", "-crf", "20", "-preset", "fast"],
}


def record_show(show: Show, path: Path, frames: float) -> None:
    try:
        command = [get_ffmpeg_exe(), "-y", "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb24"]
    except RuntimeError:
        raise RunError("recording needs ffmpeg, which was not found; install it") from None
    command += ["-s", "{}x{}".format(*show.size), "-r", str(FRAME_RATE), "-i", "-"]
    surface = pygame.Surface(show.size, depth=32)
    # An absolute path, because ffmpeg would read `a:b.gif` as a protocol.
    with replacing(path.absolute()) as draft, TemporaryFile() as log:
        command += [*FORMATS[path.suffix.lower()], str(draft)]
        try:
            ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log)
        except OSError as error:
            raise RunError(f"recording needs ffmpeg, which did not start: {error}") from None
        assert ffmpeg.stdin
        with suppress(BrokenPipeError), ffmpeg:
            while frames > 0 and not show.finished:
                show.step()
                show.draw(surface)
                ffmpeg.stdin.write(pygame.image.tobytes(surface, "RGB"))
                frames -= 1
        log.seek(0)
        if (said := log.read().decode(errors="replace").split("\n")[0]) or ffmpeg.wait():
            raise OSError(f"ffmpeg failed ({said or f'status {ffmpeg.wait()}'})")
