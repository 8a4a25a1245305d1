"""Parquet, by row group.

A file's groups are spread evenly over its bytes, so that splits are planned as they are for text,
and the driver reads no footer.
"""

from typing import Any, BinaryIO

from wordtally.inputs.formats.library import ColumnarFormat
from wordtally.inputs.formats.limits import Limits


class Parquet(ColumnarFormat):
    title = "Parquet"

    def reader(self, file: BinaryIO, limits: Limits) -> Any:
        from wordtally.inputs.columnar.row_groups import RowGroups

        return RowGroups(file, limits)


FORMAT = Parquet
