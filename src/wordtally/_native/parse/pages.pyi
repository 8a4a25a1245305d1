from enum import IntEnum
from typing import Any

class Role(IntEnum):
    INLINE = 0
    TEXT = 1
    UNSEEN = 2
    APART = 3
    BLOCK = 4
    PREFORMATTED = 5

def survey(page: bytes) -> tuple[int, int, int]: ...
def laid_out(root: Any, roles: dict[str, Role]) -> str: ...
