cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.bits cimport copy
from wordtally._native.core.columns cimport Key
from wordtally._native.core.memory cimport Buffer, reserve
from wordtally._native.map.groups cimport Groups, group_at
from wordtally._native.map.postings cimport Postings
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span

cdef enum:
    MOST_QUEUED = 1 << 19  # bytes of keys, by which the table may pass its room
    SINGLE = 0xF8  # ends the key under which a word of a pair is counted by itself

# A document that begins among the queued keys.
cdef struct Start:
    uint64_t number
    bint is_cut
    Key name
    size_t key  # how many of the queued keys come before it
    int64_t running  # the counter's running words until then


# Counts keys a batch at a time, and spills when it is full. A queued key is a span of the stream's
# text or, if it had to be put together, of `staged`. A job's keys are all of one kind.
@cython.final
cdef class KeyCounter:
    cdef Combiner combiner
    cdef Postings postings
    cdef Groups groups
    cdef object write
    cdef bint has_singles
    cdef const uint8_t* text
    cdef Buffer staged, starts
    cdef size_t queued, queued_bytes
    cdef int64_t weight  # how many times the next keys count
    cdef int64_t tokens  # the sum of the counts
    cdef int64_t running  # words, before any were dropped
    cdef int64_t credited  # the running words that the postings know of
    cdef size_t spills
    cdef Span spans[MAX_SPANS + 64]
    cdef int64_t weights[MAX_SPANS]
    cdef int64_t numbers[MAX_SPANS]

    # The name must stay in place until the next count().
    cdef int begin(self, uint64_t number, bint is_cut, Key name, Key group) except -1 nogil
    cdef int count(self) except -1 nogil
    cdef int spill(self, bint finished) except -1


cdef inline void add_running(KeyCounter self, size_t words) noexcept nogil:
    self.running += <int64_t>words * self.weight
    if self.groups is not None:
        group_at(self.groups, self.groups.current).running += <int64_t>words * self.weight


cdef inline int count_if_due(KeyCounter self) except -1 nogil:
    """Leave room in the queue for at least one more key."""
    if self.queued == MAX_SPANS or self.queued_bytes >= MOST_QUEUED:
        self.count()
    return 0


cdef inline int queue_spans(KeyCounter self, size_t end, size_t size) except -1 nogil:
    """Queue the spans of text that the caller has put at spans[queued:end], of `size` bytes."""
    cdef size_t i, start = self.queued
    cdef int64_t weight = self.weight
    for i in range(start, end):
        self.weights[i] = weight
    if self.groups is not None:
        stage_spans(self, start, end, size)
    self.tokens += <int64_t>(end - start) * weight
    self.queued, self.queued_bytes = end, self.queued_bytes + size
    return count_if_due(self)


cdef inline int stage_spans(KeyCounter self, size_t start, size_t end, size_t size) except -1 nogil:
    """Copy these spans to `staged`, each after the code of the current group."""
    cdef size_t i, at = self.staged.size, code_size = self.groups.code_size
    cdef uint64_t code
    cdef Span span
    memcpy(&code, self.groups.code, sizeof(code))
    reserve(self.staged, size + (end - start) * code_size)
    cdef uint8_t* staged = self.staged.data
    cdef const uint8_t* text = self.text
    for i in range(start, end):
        span = self.spans[i]
        memcpy(staged + at, &code, sizeof(code))
        copy(staged + at + code_size, text + span.start, span.end - span.start)
        self.spans[i].start = at
        at += code_size + span.end - span.start
        self.spans[i].end = at
    self.staged.size = at
    return 0


cdef inline uint8_t* open_key(KeyCounter self, size_t most) except NULL nogil:
    """Return where to write a key of at most so many bytes. queue_key() takes its end."""
    cdef uint8_t* out = reserve(self.staged, most + sizeof(self.groups.code))
    if self.groups is None:
        return out
    memcpy(out, self.groups.code, sizeof(self.groups.code))
    return out + self.groups.code_size


cdef inline int queue_key(KeyCounter self, const uint8_t* end) except -1 nogil:
    """Queue the open key, to count once. The caller adds it to `tokens`, if it is one."""
    self.spans[self.queued].start = self.staged.size
    self.spans[self.queued].end = self.queued_bytes = self.staged.size = end - self.staged.data
    self.weights[self.queued] = 1
    self.queued += 1
    return count_if_due(self)
