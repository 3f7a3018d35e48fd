"""Our Flappy Bird as a Gymnasium environment, for DQN and for users' own learners."""
