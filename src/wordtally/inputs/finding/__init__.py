"""From paths, folders, globs, archives and URLs to the list of sources.

    input ─▶ tree ─▶ walk ─▶ entries ─▶ finder ─▶ sources
                      ▲                   ▲
                    rules               guard

A *tree* lists local folders, a remote file system or an archive. There is one *walk* over any tree,
and *rules* say which names it takes. The *guard* keeps outputs off the files that are read.
"""

from wordtally.inputs.finding.finder import Finder, Found, find_sources
from wordtally.inputs.finding.guard import Guard, check_paths

__all__ = ["Finder", "Found", "Guard", "check_paths", "find_sources"]
