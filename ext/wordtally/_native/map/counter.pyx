"""The end of the token stream: the table of finished keys, and the runs that it spills."""
cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from wordtally._native.combine.combiner cimport ADD, NUMBER, Combiner
from wordtally._native.combine.drain cimport drain
from wordtally._native.core.columns cimport Key, Numbers, Text
from wordtally._native.core.memory cimport Buffer, extend
from wordtally._native.map.groups cimport Groups
from wordtally._native.map.postings cimport Postings, Term
from wordtally._native.reduce.sort cimport SORT_BYTES, Sorter
from wordtally._native.tokenize.segment cimport END_OF_TOKEN

cdef size_t SINGLE_BYTES = 8  # on average for each key, while the singles wait to be written


@cython.final
cdef class KeyCounter:
    """`write(channel, batches)` is given each sorted run.

    `words` gets the counts, `heads` the running words of each group or document, and `singles` the
    counts of the words of pairs. Postings has two more channels.
    """

    def __cinit__(
        self, size_t room, write, Postings postings=None, Groups groups=None, bint has_singles=False
    ):
        per_key = SINGLE_BYTES * has_singles if postings is None else sizeof(Term) + SORT_BYTES
        self.combiner = Combiner(END_OF_TOKEN, room, per_key)
        self.write, self.postings, self.groups = write, postings, groups
        self.has_singles, self.weight = has_singles, 1
        self.staged, self.starts = Buffer(), Buffer()

    cdef int begin(self, uint64_t number, bint is_cut, Key name, Key group) except -1 nogil:
        cdef Start* start
        if self.groups is not None:
            self.groups.enter(group)
        if self.postings is not None:
            start = <Start*>extend(self.starts, sizeof(Start))
            start.number, start.is_cut, start.name = number, is_cut, name
            start.key, start.running = self.queued, self.running
        return 0

    cdef int count(self) except -1 nogil:
        """Count the queued keys."""
        cdef const uint8_t* text = self.staged.data if self.staged.size else self.text
        cdef size_t besides = 0 if self.groups is None else self.groups.footprint()
        if self.queued and self.groups is not None and self.groups.code_size == 0:
            refuse_homeless()
        if self.postings is None:
            self.combiner.apply(ADD, text, self.spans, self.queued, self.weights)
        else:
            self.combiner.apply(NUMBER, text, self.spans, self.queued, self.numbers)
            post(self)
            besides += self.postings.footprint()
        self.queued = self.queued_bytes = self.staged.size = 0
        if self.combiner.is_full() or (
            besides and self.combiner.footprint() + besides > self.combiner.room
        ):
            spill_midway(self)
        return 0

    cdef int spill(self, bint finished) except -1:
        """Write out all that has been counted. Unless `finished`, the last document goes on."""
        cdef size_t unflagged
        cdef Sorter terms = drain(self.combiner, &unflagged)
        terms.is_unique = True
        if self.groups is not None or self.postings is not None:
            with nogil:
                terms.sort(True)
        if self.groups is not None:
            self.groups.arrange(terms, self.write, 1 + (self.postings is not None))
        if self.postings is not None:
            self.postings.spill(terms, self.groups, self.write, finished)
        elif self.has_singles:
            singles = []
            self.write("words", named(self, without_singles(terms, singles)))
            self.write("singles", named(self, singles))
        else:
            self.write("words", named(self, terms))
        if self.groups is not None:
            self.groups.clear()
        self.staged.release()
        return self.combiner.clear(not finished)


cdef int refuse_homeless() except -1 with gil:
    raise ValueError("tokens came before their document began, and so have no group")


cdef int spill_midway(KeyCounter self) except -1 with gil:
    self.spills += 1
    return self.spill(False)


cdef named(KeyCounter self, batches):
    return batches if self.groups is None else self.groups.named(batches)


cdef int post(KeyCounter self) except -1 nogil:
    """Give each document its share of the queued keys, and of the running words."""
    cdef Start* starts = <Start*>self.starts.data
    cdef int64_t running
    cdef size_t i, end, first = 0, count = self.starts.size // sizeof(Start)
    for i in range(count + 1):
        end = starts[i].key if i < count else self.queued
        running = starts[i].running if i < count else self.running
        self.postings.note(
            self.numbers + first, self.weights + first, end - first, self.combiner.size,
            running - self.credited,
        )
        first, self.credited = end, running
        if i < count:
            self.postings.begin(starts[i].number, starts[i].is_cut, starts[i].name)
    self.starts.size = 0
    return 0


def without_singles(batches, list singles):
    """Yield the rows of pairs, and put the others in `singles`."""
    cdef Text keys
    cdef Numbers pairs, others, rows
    cdef Py_ssize_t i
    for keys, counts in batches:
        pairs, others = Numbers(keys.rows), Numbers(keys.rows)
        pairs.rows = others.rows = 0
        for i in range(keys.rows):
            rows = others if keys.keys[i].data[keys.keys[i].size - 1] == SINGLE else pairs
            rows.values[rows.rows] = i
            rows.rows += 1
        if others.rows:
            singles.append((keys.take(others), counts.take(others)))
        yield keys.take(pairs), counts.take(pairs)
