"""A person and a champion, side by side on the same course."""

from harness.core.game import Scenario
from harness.core.policy import reset
from harness.core.stepping import play_frame
from harness.runs.champion import Champion
from harness.views.window.courses import Courses
from harness.views.window.display import WINDOW_KEYS
from harness.views.window.scene import Scene, panel_width_for
from harness.views.window.stage import ALARM, PAPER, RING

KEYS = (("Space", "flap"), ("Click", "flap"), ("N", "start again"), *WINDOW_KEYS)
GRACE_FRAMES = 10  # so that a late flap does not sweep the result away


class Race(Scene):
    """The champion flies faintly on the person's own course. Nothing moves until the first flap."""

    is_played = True

    def __init__(self, champion: Champion, courses: Courses) -> None:
        super().__init__(champion.game, KEYS, panel_width_for(champion.policy))
        self.policy = champion.policy
        self.courses = courses
        self.record: float = 0
        self.skip()
        # This compiles now, or the first flap would wait for it.
        play_frame(self.game, self.rival, self.policy)
        self._start(self.scenario)

    def skip(self) -> None:
        self._start(next(self.courses.draws))

    def _start(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.person = self.art.start(self.game, scenario)
        self.rival = self.art.start(self.game, scenario)
        self.tapped = False
        self.waited = 0
        reset(self.policy)

    def tap(self) -> None:
        if self.person.over and self.waited >= GRACE_FRAMES:
            self.skip()
        elif not self.person.over:
            self.tapped = True

    def step(self) -> bool:
        if self.person.over:
            self.waited += 1
        elif self.person.frames or self.tapped:
            self.art.tap(self.person, self.tapped)
            if not self.rival.over:
                play_frame(self.game, self.rival, self.policy)
            self.tapped = False
            self.record = max(self.record, self.person.score)
        return True

    def paint(self, status: str) -> None:
        stage = self.stage
        person = self.person
        rival = self.rival
        stage.draw(self.art.scenery(person))
        frames_apart = self.art.shown_frame(person) - self.art.shown_frame(rival)
        behind = self.art.scrolling * frames_apart if rival.over else 0
        others = [piece._replace(x=piece.x - behind) for piece in self.art.pieces(rival)]
        stage.draw(others, opacity=120)
        stage.ring(others[0], ALARM if rival.over and not rival.outcome().passed else RING)
        stage.draw([*self.art.pieces(person), *self.art.marks(person)])
        stage.outlined(f"You {person.score}", 40, (stage.width / 2, 40))
        stage.outlined(f"Champion {rival.score}", 26, (stage.width / 2, 82))
        if person.over or not person.frames:
            stage.ring(self.art.pieces(person)[0], PAPER, "You")
        if person.over:
            stage.banner(f"{self.art.ending(person)}; Space to try again")
        elif not person.frames:
            stage.banner("Press Space or click to start")
        fate = f": {self.art.ending(rival)}" if rival.over else " has an orange ring"
        lines = [self.courses.caption, f"Your best: {self.record}", f"The champion{fate}"]
        top = self.panel.begin("You and the champion", lines)
        self.panel.draw_policy(self.policy, top, self.panel.footer)
