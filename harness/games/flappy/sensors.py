"""What a bird can be told."""

from harness.core.formula import Rows, run_program
from harness.core.jit import shared
from harness.core.tape import Floats
from harness.games.flappy.rules import Sight

# Sight's fields, as formulas call them.
QUANTITIES = ("bird_y", "bird_velocity", "thrusting", "pipe_distance", "gap_top", "following_top")
QUANTITY_NOTES = {
    "bird_y": "pixels from the top of the screen to the top of the bird, which is 24 high",
    "bird_velocity": "pixels a frame, downward",
    "thrusting": "1 on the frame after a flap takes effect, and otherwise 0",
    "pipe_distance": "pixels until the next pipe is behind the bird",
    "gap_top": "pixels from the top of the screen to the top of the next gap",
    "following_top": "the same for the gap after the next",
    "opening": "the height of a gap, in pixels",
}
SENSORS = {
    "offset": "(bird_y - gap_centre) / 50",
    "speed": "bird_velocity / 10",
    "distance": "pipe_distance / 144",
    "thrusting": "thrusting",
    "height": "1 - bird_y / 256",
    "gap_height": "(160 - gap_centre) / 80",
    "gap_size": "opening / 100",
    "following_offset": "(bird_y - following_top - opening / 2) / 50",
    "bird_y": "bird_y",
    "gap_bottom": "gap_top + opening",
    "gap_centre": "gap_top + opening / 2",
    "half_opening": "opening / 2",
}


@shared
def quantities(sight: Sight) -> tuple[float, ...]:
    """The values of `QUANTITIES`."""
    y, velocity, thrusting, distance, top, following = sight
    return float(y), float(velocity), 1.0 * thrusting, float(distance), float(top), float(following)


@shared
def sense(sight: Sight, sensors: Rows, work: Floats, inputs: Floats) -> None:
    """Computes the sensors' values into `inputs`. `work` is their program's work array."""
    work[0], work[1], work[2], work[3], work[4], work[5] = quantities(sight)
    run_program(sensors, work, inputs)
