"""Options for training a tokenizer."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from wordtally.options.declaration import Group

if TYPE_CHECKING:
    from wordtally.options import Options


class TrainingOptions(Group, title="training"):
    """For bpe only."""


def settled(options: "Options", given: Collection[str]) -> "Options":
    return options
