"""`export`: a champion for use outside this package."""
