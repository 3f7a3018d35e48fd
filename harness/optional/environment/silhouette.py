"""The game as a small grey picture, for learners that see pixels. It needs no pygame."""

import numpy as np
from numpy.typing import NDArray

from harness.core.jit import compiled
from harness.core.tape import Floats
from harness.games.flappy.episode import FlappyEpisode
from harness.games.flappy.rules import BIRD_HEIGHT, BIRD_WIDTH, BIRD_X, GROUND, PIPE_WIDTH, WIDTH

MAX_PICTURE_SIDE = 512
PIPE_GREY = 128
BIRD_GREY = 255


def silhouette(episode: FlappyEpisode, side: int) -> NDArray[np.uint8]:
    """Everything above the ground, squeezed into a square: black sky, grey pipes, white bird."""
    y = episode.sight.y
    opening = episode.course.opening
    boxes: list[tuple[float, ...]] = []
    for x, top in episode.pipes():
        left = x - PIPE_WIDTH / 2
        right = x + PIPE_WIDTH / 2
        boxes += [(left, 0, right, top, PIPE_GREY), (left, top + opening, right, GROUND, PIPE_GREY)]
    boxes.append((BIRD_X, y, BIRD_X + BIRD_WIDTH, y + BIRD_HEIGHT, BIRD_GREY))
    picture = np.zeros((side, side), np.uint8)
    _paint(picture, np.array(boxes))
    return picture


@compiled
def _paint(picture: NDArray[np.uint8], boxes: Floats) -> None:
    """Edge pixels are shaded by how much of them is covered, which keeps positions exact."""
    side = len(picture)
    for box in boxes:
        left = box[0] * side / WIDTH
        right = box[2] * side / WIDTH
        top = box[1] * side / GROUND
        bottom = box[3] * side / GROUND
        for row in range(max(0, int(top)), min(side, int(np.ceil(bottom)))):
            height = min(bottom, row + 1) - max(top, row)
            for column in range(max(0, int(left)), min(side, int(np.ceil(right)))):
                cover = height * (min(right, column + 1) - max(left, column))
                picture[row, column] = round(cover * box[4] + (1 - cover) * picture[row, column])
