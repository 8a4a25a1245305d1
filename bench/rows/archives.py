"""An archive of many files, against the same files in a folder plus the codec alone."""

import os
import shutil

from bench.rows.base import COMMAND, Row, command, ours, peers

AS_TEXT = {"errors": "replace", "input_format": "text"}
ARCHIVES = {"tar": "tree.tar", "gztar": "tree.tar.gz", "zip": "tree.zip"}


def rows(main, others):
    folder = command(source=main / "tree", sort="word", **AS_TEXT)[COMMAND]
    for format, name in ARCHIVES.items():
        if (main / "tree").is_dir() and not (others / name).exists():
            os.replace(
                shutil.make_archive(others / "unfinished", format, main, "tree"), others / name
            )
        steps = [folder, *peers(format, topic="archives").values()] if format != "tar" else [folder]
        yield Row(name, others / name, ours(**AS_TEXT), {"folder and codec": " && ".join(steps)}, 1)
