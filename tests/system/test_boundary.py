"""Nothing outside wordtally.system depends on the operating system."""

import ast
import re

from helpers import ROOT

PACKAGE = ROOT / "src/wordtally"
MODULES = """_winapi ctypes fcntl grp mmap msvcrt nt platform posix pty pwd resource select signal
termios tty winreg""".split()  # noqa: SIM905
CALLS = re.compile(
    r"sys\.(platform|getwindowsversion)|os\.(name|uname|sysconf|fork|kill\w*|wait\w*|p(read|write)v?"
    r"|readv|writev|\w+xattr|[gs]ete?[ug]id|f?ch(own|mod)|sched_\w+|posix_\w+|memfd_create|mkfifo"
    r"|statvfs|register_at_fork|O_(?!CREAT|EXCL|APPEND)\w+)"
)
FOLDERS = re.compile(r"/(proc|sys|dev|tmp|var)(/|$)")


def dependencies(node):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names if alias.name in MODULES]
    if isinstance(node, ast.ImportFrom):
        names = [f"{node.module}.{alias.name}" for alias in node.names]
        flags = ("wordtally.system.LINUX", "wordtally.system.WINDOWS")
        return [n for n in names if node.module in MODULES or CALLS.fullmatch(n) or n in flags]
    if isinstance(node, ast.Attribute) and CALLS.fullmatch(name := ast.unparse(node)):
        return [name]
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and FOLDERS.match(node.value):
        return [node.value]
    return []


def test_python_names_no_platform():
    found = [
        f"{path.relative_to(PACKAGE)}: {name}"
        for path in PACKAGE.rglob("*.py")
        if path.parent.name != "system"
        for node in ast.walk(ast.parse(path.read_bytes()))
        for name in dependencies(node)
    ]
    assert not found


def test_native_code_names_no_platform():
    named = re.compile(r"posix[. ]|<(sys/|unistd|windows|pthread)|_WIN32|__(linux|APPLE|GLIBC)__")
    sources = [path for path in (ROOT / "ext").rglob("*") if path.suffix in (".pyx", ".pxd", ".h")]
    others = [path for path in sources if path.parent.name != "system"]
    assert others
    assert not [path.name for path in others if named.search(path.read_text("utf-8"))]
