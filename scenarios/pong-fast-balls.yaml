# Pong: fast rallies, with the plain five inputs.
# It is the attack of pong-aim, with the Pong paper's inputs alone.
extends: pong-aim
sensors: [paddle_y, ball_x, ball_y, ball_vx, ball_vy]
scenarios: # slow balls too, or the network learns only the 45-degree paths of fast ones
  - {boost: 0, <<: &drill {difficulty: 10, towards: either}, rally_cap: 3, serve_cap: 4, weight: 2}
  - {boost: 3, <<: *drill, rally_cap: 4, serve_cap: 4}
  - {boost: 8, <<: *drill, rally_cap: 6, serve_cap: 3}
  - {boost: 14, <<: *drill, rally_cap: 6, serve_cap: 4}
  - {boost: 20, <<: *drill, rally_cap: 6, serve_cap: 5}
  - {boost: 26, <<: *drill, rally_cap: 6, serve_cap: 5}
neat_config: pong-fast-balls.ini
generations: 600
