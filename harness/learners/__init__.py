"""Ways of producing a champion. A learner knows no game by name."""
