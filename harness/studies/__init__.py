"""Many runs at once, and what they show together."""
