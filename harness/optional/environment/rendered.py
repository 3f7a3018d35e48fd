"""`FlappyNeat-v0`: the environment, with its pictures."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from harness.core.art import FRAME_RATE
from harness.optional.environment.flappy_env import FlappyEnv

if TYPE_CHECKING:
    from harness.views.window.display import Window
    from harness.views.window.stage import Stage


class RenderedEnv(FlappyEnv):
    """The game's environment, with its pictures. pygame is loaded when the first is asked for."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": FRAME_RATE}  # noqa: RUF012
    _stage: "Stage | None" = None
    _window: "Window | None" = None
    _closing: ExitStack | None = None

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        self._stage = self._stage or self._open()
        self._stage.draw_episode(self.episode)
        if self._window:
            self._window.present(self._stage.surface)
            return None
        return self._stage.as_array()

    def close(self) -> None:
        if self._closing:
            self._closing.close()
        self._stage = None
        self._window = None

    def _open(self) -> "Stage":
        """A stage of the game's own size, and a window if a person is to see it."""
        from harness.views.window.display import open_window
        from harness.views.window.stage import Stage, stage_size

        if self.render_mode == "human":
            self._closing = ExitStack()
            self._window = self._closing.enter_context(open_window())
        art = self.game.art()
        _, game_height = art.size
        _, stage_height = stage_size(art)
        return Stage(art, zoom=game_height / stage_height)

    def _observation(self) -> NDArray[Any]:
        if self.render_mode == "human":
            self.render()
        return super()._observation()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_stage": None, "_window": None, "_closing": None}
