"""What NEAT is compared with: random search, CMA-ES, and players that are not trained at all."""
