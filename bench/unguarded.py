"""The command with no syncing, checksums or checks of its input, to show what those cost."""

import os

from isal import isal_zlib

os.fsync = lambda _: None
isal_zlib.crc32 = lambda *_: 0

from wordtally.cli import run  # noqa: E402
from wordtally.inputs import sources  # noqa: E402

sources.check_unchanged = lambda *_: None
run()
