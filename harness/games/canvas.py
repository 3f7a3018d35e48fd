"""Smooth shapes for the games' art, drawn in game pixels."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

DETAIL = 2  # picture pixels to a game pixel
_OVERSAMPLING = 2
_SCALE = DETAIL * _OVERSAMPLING


class Canvas:
    """A picture that is drawn larger than it is needed, and reduced to smooth its edges."""

    def __init__(self, width: int, height: int) -> None:
        self.image = Image.new("RGBA", (width * _SCALE, height * _SCALE))
        self.pen = ImageDraw.Draw(self.image)

    def box(self, corners: Sequence[float], colour: str, radius: float = 0) -> None:
        left, top, right, bottom = _scaled(corners)
        self.pen.rounded_rectangle((left, top, right - 1, bottom - 1), radius * _SCALE, colour)

    def oval(self, corners: Sequence[float], colour: str) -> None:
        self.pen.ellipse(_scaled(corners), colour)

    def shape(self, points: Sequence[float], colour: str) -> None:
        self.pen.polygon(_scaled(points), colour)

    def picture(self) -> Image.Image:
        return self.image.reduce(_OVERSAMPLING)


def _scaled(numbers: Sequence[float]) -> list[float]:
    return [number * _SCALE for number in numbers]
