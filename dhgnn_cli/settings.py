"""The settings that every model has. A model subclasses these to add its own."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Count = Annotated[int, Field(ge=1)]
Width = Annotated[int, Field(ge=1, le=8192)]
Depth = Annotated[int, Field(ge=1, le=256)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]

Space = dict[str, list[Any] | dict[str, Any]]
"""What `tune` searches: per setting, a list of choices or {low, high} with `log` or `step`."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    lr: Positive = 0.01
    weight_decay: NonNegative = 5e-4
    optimizer: Literal["adam", "adamw"] = "adam"
    epochs: Count = 1000
    patience: Count = 100
    monitor: Literal["score", "loss"] = "score"
    """What early stopping watches on the validation set."""
    hidden: Width = 64
    layers: Depth = 2
    dropout: Rate = 0.5
