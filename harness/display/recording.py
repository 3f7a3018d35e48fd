"""Streams a show to ffmpeg, so that memory does not grow with its length."""

from contextlib import closing
from pathlib import Path

import pygame
from imageio_ffmpeg import write_frames

from harness.display.show import Show
from harness.errors import InputError
from harness.files.writing import replacing
from harness.games.base import FRAME_RATE

# A palette made from every frame would keep them all in memory, so it comes from the first few.
_GIF_FILTER = (
    "split[all][first];[first]trim=end_frame=90,palettegen=max_colors=64[palette];"
    "[all][palette]paletteuse=dither=none"
)
FORMATS = {
    ".gif": {"codec": "gif", "pix_fmt_out": "pal8", "output_params": ["-vf", _GIF_FILTER]},
    ".mp4": {"codec": "libx264", "output_params": ["-crf", "20", "-preset", "fast"]},
}


def record_show(show: Show, path: Path, frames: float) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--record {path}: the name must end in {' or '.join(FORMATS)}")
    if not path.parent.is_dir():
        raise InputError(f"--record {path}: there is no folder {path.parent}; make it first")
    surface, options = pygame.Surface(show.size, depth=32), FORMATS[path.suffix.lower()]
    # An absolute path, because ffmpeg would read `a:b.gif` as a protocol.
    with replacing(path.absolute()) as draft:
        draft.touch()
        writer = write_frames(
            str(draft),
            show.size,
            fps=FRAME_RATE,
            quality=None,
            ffmpeg_log_level="error",
            macro_block_size=2,
            **options,
        )
        with closing(writer):
            writer.send(None)
            while frames > 0 and not show.finished:
                show.step()
                show.draw(surface)
                writer.send(pygame.image.tobytes(surface, "RGB"))
                frames -= 1
        if not draft.stat().st_size:
            raise OSError("ffmpeg wrote nothing")
