"""What a paddle can be told. The first five sensors are the paper's."""

from harness.core.formula import Rows, run_program
from harness.core.jit import shared
from harness.core.tape import Floats
from harness.optional.pong.rules import HEIGHT, State, Table, face

QUANTITIES = (
    *("paddle_centre", "opponent_centre", "ball_centre_x", "ball_centre_y"),
    *("ball_velocity_x", "ball_velocity_y", "aim_y", "landing_y"),
)
QUANTITY_NOTES = {
    "paddle_centre": "the y of its own paddle, on the right, in pixels down a court of 1366 by 768",
    "opponent_centre": "the y of the other paddle",
    "ball_centre_x": "pixels from the left",
    "ball_centre_y": "pixels from the top",
    "ball_velocity_x": "pixels a frame, to the right",
    "ball_velocity_y": "pixels a frame, downward",
    "aim_y": "where the ball would reach the paddle if there were no walls, or 384 as it recedes",
    "landing_y": "where it will reach the paddle, or 384 as it recedes",
    "ball_size": "its diameter",
    "paddle_size": "its height",
}
SENSORS = {
    "paddle_y": "2 * paddle_centre / 768 - 1",
    "ball_x": "2 * ball_centre_x / 1366 - 1",
    "ball_y": "2 * ball_centre_y / 768 - 1",
    "ball_vx": "ball_velocity_x / 10",
    "ball_vy": "ball_velocity_y / 10",
    "aim": "(2 * aim_y / 768 - 1) / 5",
    "landing": "2 * landing_y / 768 - 1",
}


@shared
def scaled(position: float, extent: float) -> float:
    """A position on the court as a number from -1 to 1."""
    return 2 * position / extent - 1


@shared
def quantities(state: State, table: Table, lands: bool) -> tuple[float, ...]:
    """The values of `QUANTITIES`. The landing is slow to work out, so only if it is wanted."""
    ball = state.ball
    aim = HEIGHT / 2
    landing = HEIGHT / 2
    if ball.vx > 0:  # where the ball would arrive if there were no walls, and then where it will
        aim = ball.y + ball.vy * (face(table) - ball.x) / ball.vx
        room = HEIGHT - 2 * table.radius
        if lands:
            landing = HEIGHT - table.radius - abs((aim - table.radius) % (2 * room) - room)
    return state.paddle, state.opponent, ball.x, ball.y, ball.vx, ball.vy, aim, landing


@shared
def sense(
    state: State, table: Table, lands: bool, sensors: Rows, work: Floats, inputs: Floats
) -> None:
    """Computes the sensors' values into `inputs`. `work` is their program's work array."""
    for slot, value in enumerate(quantities(state, table, lands)):
        work[slot] = value
    run_program(sensors, work, inputs)
