# The same drills, with `aim`: where the ball would arrive if there were no walls. The network
# still has to work out the bounces.
extends: pong-fast-balls
sensors: [paddle_y, aim]
neat_config: pong-aim.ini
generations: 100
