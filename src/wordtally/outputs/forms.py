"""The forms in which reducers can hand over finished rows."""

from typing import NamedTuple

from wordtally.outputs.lines import Layout
from wordtally.storage.blobs import BlobWriter
from wordtally.storage.parts import PartOutlet
from wordtally.storage.runs import RunOutlet


class AsRuns(NamedTuple):
    """Whole runs, which the receiver joins without decoding them."""

    ordered: bool


Form = Layout | AsRuns | None  # chunks of text, runs, or batches


def outlet_for(blob: BlobWriter, form: Form) -> PartOutlet | RunOutlet:
    if isinstance(form, Layout):
        return PartOutlet(blob, form.formatter())
    return RunOutlet(blob, ordered=form is not None and form.ordered)
