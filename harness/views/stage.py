"""Draws a game's sprites and text with pygame. It needs no display."""

from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pygame

from harness.core.extras import Art, Sprite
from harness.core.game import Episode
from harness.games.canvas import DETAIL

HEIGHT, MAX_WIDTH = 640, 840  # with the panel, this fits a small laptop
PAPER, DIM, NIGHT, RING, ALARM = "#f4f6fb", "#93a0b8", "#1b2336", "#ff9f1c", "#e5484d"


@cache
def font(size: int, bold: bool = False) -> pygame.font.Font:
    pygame.font.init()
    matplotlib = find_spec("matplotlib")  # for its bundled font, without the cost of importing it
    assert matplotlib
    folder = Path(str(matplotlib.origin)).parent / "mpl-data" / "fonts" / "ttf"
    return pygame.font.Font(folder / f"DejaVuSans{'-Bold' * bold}.ttf", size)


def write(
    surface: pygame.Surface,
    text: str,
    size: int,
    colour: str = PAPER,
    bold: bool = False,
    **anchor: Any,
) -> None:
    """`anchor` places the text as it would a `pygame.Rect`, for example `midleft=(x, y)`."""
    printable = "".join(letter for letter in text[:100] if letter.isprintable())
    picture = font(size, bold).render(printable, True, colour)
    surface.blit(picture, picture.get_rect(**anchor))


class Stage:
    def __init__(self, art: Art[Any], height: int = HEIGHT) -> None:
        self.art, self.scale = art, min(height / art.size[1], MAX_WIDTH / art.size[0])
        size = [round(side * self.scale / 2) * 2 for side in art.size]  # even, as video needs
        self.surface = pygame.Surface(size, depth=32)
        self.pictures: dict[tuple[str, int, int, int], pygame.Surface] = {}

    def draw_episode(self, episode: Episode) -> None:
        if (picture := self.art.own_picture(episode)) is not None:
            pygame.transform.smoothscale(picture, self.surface.get_size(), self.surface)
        else:
            self.draw([*self.art.scenery(episode), *self.art.pieces(episode)])
        self.scoreboard(self.art.scoreboard(episode))

    def draw(self, sprites: Iterable[Sprite], opacity: int = 255) -> None:
        for sprite in sprites:
            picture = self._picture(sprite, opacity)
            self.surface.blit(picture, picture.get_rect(center=self._centre(sprite)))

    def ring(self, sprite: Sprite, colour: str) -> None:
        radius = max(self.art.sprites[sprite.name][0].size) / DETAIL * self.scale * 0.6
        pygame.draw.circle(self.surface, colour, self._centre(sprite), radius, 3)

    def scoreboard(self, text: str) -> None:
        x = self.surface.get_width() // 2
        for dx, dy in ((-2, 0), (2, 0), (0, -2), (0, 3), (2, 2), (-2, 2)):
            write(self.surface, text, 44, NIGHT, True, center=(x + dx, 50 + dy))
        write(self.surface, text, 44, PAPER, True, center=(x, 50))

    def banner(self, text: str) -> None:
        lines, x = text.split("; "), self.surface.get_width() // 2
        box = pygame.Rect(0, 0, 344, 20 + 22 * len(lines))
        box.midbottom = (x, self.surface.get_height() - 24)
        pygame.draw.rect(self.surface, NIGHT, box, border_radius=10)
        for row, line in enumerate(lines):
            write(self.surface, line, 15, center=(x, box.top + 21 + 22 * row))

    def as_array(self) -> Any:
        """Rows, columns, colours."""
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
            self.pictures[key] = pygame.Surface(size, pygame.SRCALPHA, 32)
            self.pictures[key].blit(pygame.transform.smoothscale(picture, size), (0, 0))
            self.pictures[key].set_alpha(opacity)
        return self.pictures[key]
