from _typeshed import ReadableBuffer

def last_row_end(
    lines: ReadableBuffer, delimiter: bytes, spaced: bool, quoted: bool
) -> tuple[int, bool]: ...
