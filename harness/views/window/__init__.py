"""The pygame window, and recordings of what it would show."""
