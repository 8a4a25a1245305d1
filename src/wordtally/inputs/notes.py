"""What reading finds besides text, for the summary and for the checks at the end."""

from collections import Counter

MOST_EXAMPLES = 3
MOST_FIELDS = 50


class Notes:
    def __init__(self) -> None:
        self.counters: Counter[str] = Counter()
        self.left_out: list[str] = []  # the first few
        self.present: set[str] = set()  # the wanted fields that some record has, if only as null
        self.offered: set[str] = set()  # the fields of records that lack a wanted one
        self.replaced: set[str] = set()  # the sources in which bytes were replaced
        self.records: dict[int, int] = {}  # how many are in each stretch, if they need numbers

    def leave_out(self, counter: str, what: str) -> None:
        """Count something that is not read, under "binary", "malformed" or "textless"."""
        self.counters[counter] += 1
        if len(self.left_out) < MOST_EXAMPLES:
            self.left_out.append(what)

    def update(self, other: "Notes") -> None:
        self.counters.update(other.counters)
        self.left_out = sorted(self.left_out + other.left_out)[:MOST_EXAMPLES]
        self.present |= other.present
        self.replaced |= other.replaced
        self.records |= other.records
        if len(self.offered) < MOST_FIELDS:
            self.offered |= other.offered

    def taken(self) -> "Notes":
        """Return all that has been noted, and start afresh."""
        taken = Notes()
        self.__dict__, taken.__dict__ = taken.__dict__, self.__dict__
        # What is present stays so, and its readers hold on to the set.
        self.present, taken.present = taken.present, set(taken.present)
        return taken
