"""What a paddle can be told. The first five are the paper's."""

from harness.core.jit import shared
from harness.games.pong.rules import HEIGHT, WIDTH, State, Table, face

SENSORS = ("paddle_y", "ball_x", "ball_y", "ball_vx", "ball_vy", "aim", "landing")
PADDLE_Y, BALL_X, BALL_Y, BALL_VX, BALL_VY, AIM, LANDING = range(7)


@shared
def scaled(position: float, extent: float) -> float:
    return 2 * position / extent - 1


@shared
def sense(sensor: int, state: State, table: Table) -> float:
    ball = state.ball
    if sensor == PADDLE_Y:
        return scaled(state.paddle, HEIGHT)
    if sensor == BALL_X:
        return scaled(ball.x, WIDTH)
    if sensor == BALL_Y:
        return scaled(ball.y, HEIGHT)
    if sensor == BALL_VX:
        return ball.vx / 10
    if sensor == BALL_VY:
        return ball.vy / 10
    if ball.vx <= 0:
        return 0.0
    # Where the ball would arrive if there were no walls, and then where it will.
    aim = ball.y + ball.vy * (face(table) - ball.x) / ball.vx
    if sensor == AIM:
        return scaled(aim, HEIGHT) / 5
    room = HEIGHT - 2 * table.radius
    return scaled(HEIGHT - table.radius - abs((aim - table.radius) % (2 * room) - room), HEIGHT)
