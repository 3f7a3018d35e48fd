"""Users' own code: what it is made of, and how one run's copy is kept apart from all others."""
