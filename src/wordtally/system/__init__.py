"""Everything that depends on the operating system. No other module names one.

Each function has the same contract on Linux, macOS and Windows. With WORDTALLY_PORTABLE=1, Linux
does without the facilities that only it has, and so takes the paths that macOS takes.
"""

import os
import sys

LINUX = sys.platform == "linux" and not os.environ.get("WORDTALLY_PORTABLE")
WINDOWS = sys.platform == "win32"
