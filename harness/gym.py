"""Importing this registers `FlappyNeat-v0` with Gymnasium."""

from contextlib import ExitStack
from typing import Any

from numpy.typing import NDArray

from harness.errors import import_extra

import_extra("gymnasium", "gym").register("FlappyNeat-v0", entry_point="harness.gym:RenderedEnv")

from harness.core.extras import FRAME_RATE  # noqa: E402
from harness.games.flappy.environment import FlappyEnv  # noqa: E402


class RenderedEnv(FlappyEnv):
    """The game's environment, with its pictures."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": FRAME_RATE}  # noqa: RUF012
    _view: Any = None  # a stage, a window or None, and what closes it

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        from harness.views.stage import Stage, stage_size
        from harness.views.window import open_window

        if self._view is None:
            stack, art = ExitStack(), self.game.art()
            window = stack.enter_context(open_window()) if self.render_mode == "human" else None
            self._view = Stage(art, art.size[1] / stage_size(art)[1]), window, stack
        stage, window, _ = self._view
        stage.draw_episode(self.episode)
        return window.present(stage.surface) if window else stage.as_array()

    def close(self) -> None:
        if self._view:
            self._view[-1].close()
        self._view = None

    def _observation(self) -> NDArray[Any]:
        if self.render_mode == "human":
            self.render()
        return super()._observation()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_view": None}
