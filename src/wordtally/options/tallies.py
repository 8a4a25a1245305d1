"""Options for the commands that read saved tallies."""

import os

from wordtally.options.declaration import Group, option, switch


class TallyOptions(Group, title="tallies"):
    prefix: str | None = option(None, "TEXT", "list only the words that start so", os.fsdecode)
    assume_same: bool = switch(
        "accept tokenizers, or shards' inputs, that cannot be shown to be the same"
    )
