"""Our own pictures of the court."""

from functools import cache

from PIL.Image import Image

from harness.games.canvas import Canvas
from harness.games.pong.rules import HEIGHT, PADDLE_WIDTH, WIDTH

FELT, CHALK = "#17505c", "#3f7782"


@cache
def sprites(ball: int, paddle: int) -> dict[str, list[Image]]:
    return {
        "court": [_court()],
        "paddle": [_paddle(paddle, "#e5484d")],
        "opponent": [_paddle(paddle, "#8399d1"), _paddle(paddle, "#62b37a")],  # green: a person's
        "ball": [_ball(ball)],
    }


def _court() -> Image:
    canvas, x, y = Canvas(WIDTH, HEIGHT), WIDTH / 2, HEIGHT / 2
    canvas.box((0, 0, WIDTH, HEIGHT), FELT)
    canvas.oval((x - 110, y - 110, x + 110, y + 110), CHALK)
    canvas.oval((x - 104, y - 104, x + 104, y + 104), FELT)
    for top in range(12, HEIGHT, 48):
        canvas.box((x - 3, top, x + 3, top + 24), CHALK, 2)
    return canvas.picture()


def _paddle(height: int, colour: str) -> Image:
    canvas = Canvas(PADDLE_WIDTH, height)
    canvas.box((0, 0, PADDLE_WIDTH, height), "#f4f6fb", 9)
    canvas.box((4, 4, PADDLE_WIDTH - 4, height - 4), colour, 5)
    return canvas.picture()


def _ball(size: int) -> Image:
    canvas = Canvas(size, size)
    canvas.oval((0, 0, size, size), "#f2c14e")
    canvas.oval((0.2 * size, 0.17 * size, 0.45 * size, 0.42 * size), "#fbe3a0")
    return canvas.picture()
