"""The forms in which reducers can hand over finished rows."""

from wordtally._native.core.tuples import NamedTuple
from wordtally.batches import Batch
from wordtally.outputs.lines import Layout
from wordtally.storage.blobs import BlobWriter
from wordtally.storage.parts import PartOutlet
from wordtally.storage.runs import RunOutlet


class AsRuns(NamedTuple):
    """Whole runs, which the receiver joins without decoding them."""

    ordered: bool


Form = Layout | AsRuns | None  # chunks of text, runs, or batches


class _TextOutlet(PartOutlet):
    def __init__(self, blob: BlobWriter, layout: Layout) -> None:
        super().__init__(blob, layout.formatter())
        self.layout = layout

    def add(self, batch: Batch) -> None:
        for text in self.layout.parts(batch, self.format):
            self.write(text)


def outlet_for(blob: BlobWriter, form: Form) -> PartOutlet | RunOutlet:
    if isinstance(form, Layout):
        return _TextOutlet(blob, form)
    return RunOutlet(blob, ordered=form is not None and form.ordered)
