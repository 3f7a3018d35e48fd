"""Windows, recordings, figures, tables and the page. They show results and compute none."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
