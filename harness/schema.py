"""Validation by pydantic, reported as one message that names the file, key and remedy."""

import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from harness.errors import InputError, unknown


class Settings(BaseModel):
    """Immutable values from a user's file, in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            refuse_unknown_keys(data, cls.key_names())
        return data

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_true_as_a_number(cls, value: Any, info: ValidationInfo) -> Any:
        items = value if isinstance(value, list) else [value]
        wanted = cls.model_fields[str(info.field_name)].annotation
        if wanted is not bool and any(isinstance(item, bool) for item in items):
            raise ValueError("true and false are not valid here")
        return value

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """The keys that have a plain value if they are left out, each with that value."""
        values = {name: field.default for name, field in cls.model_fields.items()}
        return {key: value for key, value in values.items() if isinstance(value, int | float | str)}

    @classmethod
    def key_names(cls) -> list[str]:
        """Its keys, as files spell them."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def keys_marked(cls, *marks: object) -> list[str]:
        """The keys whose annotations carry any of these marks."""
        fields = cls.model_fields.items()
        return [name for name, field in fields if any(mark in field.metadata for mark in marks)]


Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], data: Any, source: object) -> Model:
    """The data as a model. Its first fault raises an InputError that begins with `source`."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "missing":
            problem = "is missing; add it"
        elif first["type"] == "value_error":
            problem = str(first["ctx"]["error"])
        else:
            problem = f"{first['msg']} (found {reprlib.repr(first['input'])})"
        key = ".".join(map(str, first["loc"]))
        raise InputError(": ".join(filter(None, [str(source), key, problem]))) from None


def refuse_unknown_keys(data: Collection[str], valid: Collection[str]) -> None:
    """Raises ValueError for the first key that is not valid, with the nearest that is."""
    for key in data:
        if key not in valid:
            raise ValueError(unknown("key", key, valid))


def one_of(kind: str, valid: Collection[str]) -> AfterValidator:
    """An annotation that admits only these names."""

    def check(name: str) -> str:
        if name not in valid:
            raise ValueError(unknown(kind, name, valid))
        return name

    return AfterValidator(check)
