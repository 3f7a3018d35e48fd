"""What a page can say of the optimiser that a run has recorded."""

from collections.abc import Mapping
from typing import Any, NoReturn

from harness.errors import InputError
from harness.optimisers import optimiser_types
from harness.optimisers.settings import OptimiserSettings, Setup


def recorded_settings(settings: Mapping[str, Any]) -> OptimiserSettings:
    """Enough of a run's optimiser to describe it, even if its code is not here."""
    name = settings["optimiser"]
    kind = optimiser_types().get(name)
    if not kind:
        return _Absent(name=name)
    return kind.model_construct(
        **{key: settings[key] for key in kind.key_names() if key in settings}
    )


class _Absent(OptimiserSettings):
    """Someone else's optimiser, of which only the name is known."""

    name: str

    @property
    def title(self) -> str:
        return self.name

    def build(self, setup: Setup) -> NoReturn:
        raise InputError(f"the optimiser {self.name} is not installed")
