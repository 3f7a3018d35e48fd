# Pong trial 5: shrinks the ball and the paddles.
extends: pong-trial-4
ball: 20
paddle: 70
