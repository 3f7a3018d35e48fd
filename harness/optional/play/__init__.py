"""`play`: a person plays beside or against a champion."""
