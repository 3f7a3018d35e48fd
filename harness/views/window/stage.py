"""Draws a game's sprites and text with pygame. It needs no display."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from textwrap import wrap
from typing import Any

import pygame

from harness.core.art import Art, Sprite
from harness.core.game import Episode
from harness.games.canvas import DETAIL

HEIGHT = 640
MAX_WIDTH = 840  # with the panel, this fits a small laptop
PAPER = "#f4f6fb"
DIM = "#b4bfd4"
NIGHT = "#1b2336"
RING = "#ff9f1c"
ALARM = "#e5484d"
RESTING = "#39455f"
TEXT = 18  # the usual size of letters
BANNER_LETTERS = 30  # in a line
Point = tuple[float, float]
Colour = str | pygame.Color


@cache
def font(size: int, bold: bool = False) -> pygame.font.Font:
    pygame.font.init()
    matplotlib = find_spec("matplotlib")  # for its bundled font, without the cost of importing it
    assert matplotlib
    folder = Path(str(matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"
    return pygame.font.Font(folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), size)


class Board:
    """A surface that is drawn on in fixed units, whatever the size of the window."""

    def __init__(self, width: float, height: float, zoom: float) -> None:
        self.width = width
        self.height = height
        self.zoom = zoom
        size = [max(1, round(side * zoom / 2)) * 2 for side in (width, height)]  # even, for video
        self.surface = pygame.Surface(size, depth=32)

    def write(
        self,
        text: str,
        size: float,
        colour: str = PAPER,
        bold: bool = False,
        room: float = 2000,
        **anchor: Point,
    ) -> None:
        """Writes one line, cut short to fit its `room`. `anchor` places it as it would a `Rect`."""
        text = "".join(letter for letter in text[:200] if letter.isprintable())
        face = font(max(4, round(size * self.zoom)), bold)
        while len(text) > 1 and face.size(text)[0] > room * self.zoom:
            text = text[:-2] + "…"
        picture = face.render(text, True, colour)
        place = {side: self.at(point) for side, point in anchor.items()}
        self.surface.blit(picture, picture.get_rect(**place))

    def line(self, points: Sequence[Point], colour: Colour, width: float) -> None:
        pygame.draw.lines(self.surface, colour, False, [*map(self.at, points)], self.pixels(width))

    def circle(self, centre: Point, radius: float, colour: Colour, width: float = 0) -> None:
        thickness = self.pixels(width) if width else 0
        pygame.draw.circle(self.surface, colour, self.at(centre), radius * self.zoom, thickness)

    def box(self, corner: Point, size: Point, colour: Colour, radius: float = 0) -> None:
        left, top = self.at(corner)
        right, bottom = self.at((corner[0] + size[0], corner[1] + size[1]))
        area = (left, top, right - left, bottom - top)
        pygame.draw.rect(self.surface, colour, area, border_radius=round(radius * self.zoom))

    def at(self, point: Point) -> tuple[int, int]:
        """A point in the screen's pixels."""
        x, y = point
        return round(x * self.zoom), round(y * self.zoom)

    def pixels(self, length: float) -> int:
        return max(1, round(length * self.zoom))


def stage_size(art: Art[Any]) -> Point:
    """The game's size in the board's units: as large as fits."""
    width, height = art.size
    fit = min(HEIGHT / height, MAX_WIDTH / width)
    return width * fit, height * fit


class Stage(Board):
    """The board on which the game itself is drawn."""

    def __init__(self, art: Art[Any], zoom: float) -> None:
        super().__init__(*stage_size(art), zoom)
        self.art = art
        _, game_height = art.size
        self.fit = self.height / game_height  # from the game's pixels to the board's units
        self.scale = self.fit * zoom  # from the game's pixels to the screen's
        self.pictures: dict[tuple[str, int, int, int], pygame.Surface] = {}

    def draw_episode(self, episode: Episode) -> None:
        picture = self.art.own_picture(episode)
        if picture is not None:
            pygame.transform.smoothscale(picture, self.surface.get_size(), self.surface)
        else:
            art = self.art
            self.draw([*art.scenery(episode), *art.pieces(episode), *art.marks(episode)])
        self.scoreboard(self.art.scoreboard(episode))

    def draw(self, sprites: Iterable[Sprite], opacity: int = 255) -> None:
        for sprite in sprites:
            picture = self._picture(sprite, opacity)
            self.surface.blit(picture, picture.get_rect(center=self._centre(sprite)))

    def ring(self, sprite: Sprite, colour: str, name: str = "") -> None:
        """Marks a sprite with a circle, and a name above it if one is given."""
        radius = max(self.art.sprites[sprite.name][0].size) / DETAIL * self.fit * 0.6
        x = sprite.x * self.fit
        y = sprite.y * self.fit
        self.circle((x, y), radius, colour, 3)
        self.outlined(name, 18, (x, y - radius - 12))

    def scoreboard(self, text: str) -> None:
        self.outlined(text, 52, (self.width / 2, 50))

    def outlined(self, text: str, size: float, centre: Point) -> None:
        """Writes text that can be read on any background."""
        x, y = centre
        for dx, dy in ((-2, 0), (2, 0), (0, -2), (0, 2), (1.5, 1.5), (-1.5, 1.5)):
            self.write(text, size, NIGHT, True, center=(x + dx, y + dy))
        self.write(text, size, PAPER, True, center=centre)

    def banner(self, text: str) -> None:
        """Writes a message in a box at the foot of the stage."""
        lines = []
        for part in text.split("; "):
            even = len(part) // math.ceil((len(part) + 1) / BANNER_LETTERS)  # no word is left alone
            lines += wrap(part, min(BANNER_LETTERS, even + 3))
        top = self.height - 32 - 26 * len(lines)
        self.box((self.width / 2 - 172, top), (344, 20 + 26 * len(lines)), NIGHT, 10)
        for row, line in enumerate(lines):
            self.write(line, 20, center=(self.width / 2, top + 23 + 26 * row))

    def as_array(self) -> Any:
        """The picture as rows, columns and colours."""
        return pygame.surfarray.array3d(self.surface).swapaxes(0, 1).copy()

    def _centre(self, sprite: Sprite) -> tuple[int, int]:
        return round(sprite.x * self.scale), round(sprite.y * self.scale)

    def _picture(self, sprite: Sprite, opacity: int) -> pygame.Surface:
        key = (sprite.name, sprite.pose, sprite.tilt, opacity)
        if key not in self.pictures:
            image = self.art.sprites[sprite.name][sprite.pose]
            picture = pygame.image.frombytes(image.tobytes(), image.size, "RGBA")
            if sprite.tilt:
                picture = pygame.transform.rotozoom(picture, -sprite.tilt, 1)
            size = [round(side * self.scale / DETAIL) for side in picture.get_size()]
            # Copied into the stage's own pixel order, which makes blitting several times faster.
            copy = pygame.Surface(size, pygame.SRCALPHA, 32)
            copy.blit(pygame.transform.smoothscale(picture, size), (0, 0))
            copy.set_alpha(opacity)
            self.pictures[key] = copy
        return self.pictures[key]
