"""Deep Q-learning, through stable-baselines3."""
