"""Byte-pair encoding: finds the most frequent pair of adjacent tokens, and merges it.

The words lie end to end, with one cell for each byte. A token is a run of cells. Its first cell
names the pair that it forms with the next token, or is LAST in its word. Its last cell, if it has
several, says how far back the first one is. With the tokens `low`, `e` and `r`:

    byte       l        o         w         e        r
    link    (low, e)  INSIDE   INSIDE+2   (e, r)    LAST

Each pair has a list of the cells where it began. A merge visits only that list, and passes over
cells that have changed since, so all merges together take time in proportion to the bytes.
"""
cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from wordtally._native.core.bits cimport add_overflows, prefetch
from wordtally._native.core.columns cimport Numbers, Text
from wordtally._native.core.memory cimport Buffer, extend, reserve

cdef extern from * nogil:
    bint product_overflows "__builtin_mul_overflow"(...)
    const uint32_t INSIDE "0x80000000u"
    const uint32_t LAST "0x7FFFFFFFu"
    const uint32_t HEAVY "0x80000000u"

cdef enum:
    BYTE_PAIRS = 65536
    AHEAD = 16  # cells that are fetched before they are needed

MAX_BYTES = 1 << 30  # so that cells, pairs and places in lists can be numbered in 32 bits

cdef struct Cell:
    uint32_t link
    uint32_t weight  # the word's count, or HEAVY and the place of a larger one

cdef struct Pair:
    int64_t count
    uint32_t left, right
    uint32_t start, size  # of its list of cells

cdef struct Token:
    uint32_t size
    uint32_t before_new, after_new  # its pairs with the newest token, if they are new enough

cdef struct Candidate:  # in the heap; the pair's count may since have fallen
    int64_t count
    uint32_t pair

cdef struct Sighting:
    uint32_t pair, cell


class OutOfRoom(Exception):
    """The next step would take more memory than the trainer may use."""


def scaled(Numbers counts not None, int64_t factor):
    """Each count times a factor."""
    cdef Numbers products = Numbers(counts.rows)
    cdef Py_ssize_t i
    for i in range(counts.rows):
        if product_overflows(counts.values[i], factor, products.values + i):
            raise OverflowError
    return products


cdef inline bint outranks(const Pair* pairs, Candidate a, Candidate b) noexcept nogil:
    """Ties go to the pair with the lower ids, as in Hugging Face's trainer."""
    if a.count != b.count:
        return a.count > b.count
    if pairs[a.pair].left != pairs[b.pair].left:
        return pairs[a.pair].left < pairs[b.pair].left
    return pairs[a.pair].right < pairs[b.pair].right


@cython.final
cdef class Trainer:
    """Add all the words, call start(), and then best() and merge() in turn.

    `ids` gives the id of each of the 256 bytes. `room` bounds the memory.
    """

    cdef Buffer cells, heavy, pairs, tokens, lists, heap, sightings
    cdef uint32_t ids[256]
    cdef int64_t total  # of all pairs' counts, which shows that none can overflow
    cdef int64_t floor  # only pairs this frequent are in the heap, which so stays small
    cdef bint started
    cdef public size_t room

    def __cinit__(self, ids, size_t room):
        self.cells, self.heavy, self.pairs, self.tokens = Buffer(), Buffer(), Buffer(), Buffer()
        self.lists, self.heap, self.sightings, self.room = Buffer(), Buffer(), Buffer(), room
        self.ids, self.floor = ids, INT64_MAX
        (<Cell*>extend(self.cells, sizeof(Cell)))[0] = Cell(LAST, 0)
        cdef Pair* pairs = <Pair*>extend(self.pairs, BYTE_PAIRS * sizeof(Pair))
        cdef size_t i
        for i in range(BYTE_PAIRS):
            pairs[i] = Pair(0, self.ids[i >> 8], self.ids[i & 255], 0, 0)
        for i in range(256):
            self.define(self.ids[i], 1)

    cdef int define(self, uint32_t token, uint32_t size) except -1:
        cdef size_t needed = (<size_t>token + 1) * sizeof(Token), added
        if needed > self.tokens.size:
            added = needed - self.tokens.size
            memset(extend(self.tokens, added), 0, added)
        if (<Token*>self.tokens.data)[token].size:
            raise ValueError("that id is taken")
        (<Token*>self.tokens.data)[token].size = size
        return 0

    cdef int make_sure_of(self, size_t more) except -1:
        cdef size_t used = self.cells.size + self.heavy.size + self.pairs.size + self.tokens.size
        used += self.pairs.size // sizeof(Pair) * sizeof(Candidate)  # the heap may come to this
        if used + self.lists.size + more > self.room:
            raise OutOfRoom
        return 0

    def add(self, Text words not None, Numbers counts not None):
        """Take some words and their counts, which must be positive."""
        if self.started or words.rows != counts.rows:
            raise ValueError("these words cannot be added")
        cdef Pair* pairs = <Pair*>self.pairs.data
        cdef const uint8_t* word
        cdef Cell* cells
        cdef Py_ssize_t row
        cdef size_t i, size, most = MAX_BYTES
        cdef int64_t count, product
        cdef uint32_t weight, pair
        for row in range(words.rows):
            word, size, count = words.keys[row].data, words.keys[row].size, counts.values[row]
            if size < 2 or count < 1:
                continue
            if product_overflows(count, size, &product) or add_overflows(
                self.total, product, &self.total
            ):
                raise OverflowError
            if self.cells.size // sizeof(Cell) + size > most + 1:
                raise OutOfRoom
            self.make_sure_of(size * sizeof(Cell))
            weight = count
            if count >= HEAVY:
                weight = HEAVY | self.heavy.size // sizeof(int64_t)
                (<int64_t*>extend(self.heavy, sizeof(int64_t)))[0] = count
            cells = <Cell*>extend(self.cells, size * sizeof(Cell))
            for i in range(size - 1):
                pair = word[i] << 8 | word[i + 1]
                cells[i].link, cells[i].weight = pair, weight
                pairs[pair].count += count
                pairs[pair].size += 1
            cells[size - 1].link, cells[size - 1].weight = LAST, weight

    def start(self):
        """List the cells of each pair of bytes."""
        cdef const Cell* cells = <Cell*>self.cells.data
        cdef size_t i, n = self.cells.size // sizeof(Cell)
        if self.started:
            raise ValueError("it has started already")
        self.make_sure_of(n * sizeof(uint32_t))
        self.started = True
        self.enrol(0)
        for i in range(n):
            if cells[i].link != LAST:
                self.list_cell(cells[i].link, i)

    cdef int enrol(self, size_t first) except -1 nogil:
        """Give each pair from `first` on an empty list, and put the frequent in the heap."""
        cdef Pair* pairs = <Pair*>self.pairs.data
        cdef size_t i
        for i in range(first, self.pairs.size // sizeof(Pair)):
            if pairs[i].count:
                pairs[i].start = self.lists.size // sizeof(uint32_t)
                extend(self.lists, <size_t>pairs[i].size * sizeof(uint32_t))
                pairs[i].size = 0
                if pairs[i].count >= self.floor:
                    self.push(Candidate(pairs[i].count, i))
        return 0

    cdef int refill(self) except -1 nogil:
        """Lower the floor, and put the pairs that reach it in the empty heap."""
        cdef const Pair* pairs = <Pair*>self.pairs.data
        cdef size_t i, n = self.pairs.size // sizeof(Pair)
        self.floor = max(min(self.floor, self.total) // 4, <int64_t>1)
        for i in range(n):
            if pairs[i].count >= self.floor:
                self.push(Candidate(pairs[i].count, i))
        return 0

    cdef inline void list_cell(self, uint32_t pair, uint32_t cell) noexcept nogil:
        cdef Pair* entry = <Pair*>self.pairs.data + pair
        if entry.count:
            (<uint32_t*>self.lists.data)[entry.start + entry.size] = cell
            entry.size += 1

    cdef inline int push(self, Candidate candidate) except -1 nogil:
        cdef size_t at = self.heap.size // sizeof(Candidate)
        extend(self.heap, sizeof(Candidate))
        cdef Candidate* heap = <Candidate*>self.heap.data
        while at and outranks(<Pair*>self.pairs.data, candidate, heap[(at - 1) // 2]):
            heap[at] = heap[(at - 1) // 2]
            at = (at - 1) // 2
        heap[at] = candidate
        return 0

    cdef void replace_top(self, Candidate candidate) noexcept nogil:
        cdef Candidate* heap = <Candidate*>self.heap.data
        cdef const Pair* pairs = <Pair*>self.pairs.data
        cdef size_t at = 0, child = 1, n = self.heap.size // sizeof(Candidate)
        while child < n:
            child += child + 1 < n and outranks(pairs, heap[child + 1], heap[child])
            if not outranks(pairs, heap[child], candidate):
                break
            heap[at] = heap[child]
            at, child = child, 2 * child + 1
        heap[at] = candidate

    cdef Pair* top(self) except? NULL nogil:
        """The most frequent pair, or NULL. A stale count is mended when it reaches the top."""
        cdef Candidate* heap
        cdef Pair* pair
        while self.heap.size or self.started and self.floor > 1:
            if not self.heap.size:
                self.refill()
                continue
            heap = <Candidate*>self.heap.data
            pair = <Pair*>self.pairs.data + heap[0].pair
            if pair.count == heap[0].count:
                return pair
            if pair.count >= self.floor:
                self.replace_top(Candidate(pair.count, heap[0].pair))
            else:
                self.heap.size -= sizeof(Candidate)
                self.replace_top(heap[self.heap.size // sizeof(Candidate)])
        return NULL

    def best(self):
        """The ids of the pair to merge next, or None if every word is one token."""
        cdef Pair* pair = self.top()
        return None if pair == NULL else (pair.left, pair.right)

    def merge(self, uint32_t token):
        """Replace the best pair everywhere by a token with this id, which must be unused."""
        if self.top() == NULL:
            raise ValueError("no pair is left")
        cdef Pair best = self.top()[0]
        cdef Token* tokens = <Token*>self.tokens.data
        self.define(token, tokens[best.left].size + tokens[best.right].size)
        cdef size_t most_cells = 2 * <size_t>best.size
        cdef size_t most_pairs = min(most_cells, 2 * self.tokens.size // sizeof(Token))
        self.make_sure_of(
            most_cells * (sizeof(Sighting) + sizeof(uint32_t))
            + most_pairs * (sizeof(Pair) + sizeof(Candidate))
        )
        reserve(self.pairs, most_pairs * sizeof(Pair))
        reserve(self.sightings, most_cells * sizeof(Sighting))
        cdef Sighting* sightings = <Sighting*>self.sightings.data
        cdef size_t i, n, first = self.pairs.size // sizeof(Pair)
        with nogil:
            n = self.join_all((<Candidate*>self.heap.data)[0].pair, token)
            self.enrol(first)
            for i in range(n):
                self.list_cell(sightings[i].pair, sightings[i].cell)
        if self.sightings.capacity > 1 << 20:
            self.sightings.release()

    cdef size_t join_all(self, uint32_t chosen, uint32_t token) noexcept nogil:
        """Join each pair, from left to right. Returns the number of sightings of new pairs."""
        cdef Cell* cells = <Cell*>self.cells.data
        cdef Pair* pairs = <Pair*>self.pairs.data
        cdef Token* tokens = <Token*>self.tokens.data
        cdef const int64_t* heavy = <int64_t*>self.heavy.data
        cdef Sighting* seen = <Sighting*>self.sightings.data
        cdef const uint32_t* places = <uint32_t*>self.lists.data + pairs[chosen].start
        cdef size_t i, n = pairs[chosen].size
        cdef uint32_t first = self.pairs.size // sizeof(Pair), unused = first
        cdef uint32_t left_size = tokens[pairs[chosen].left].size, size = tokens[token].size
        cdef uint32_t at, previous, old, other, new
        cdef int64_t weight
        for i in range(min(n, <size_t>AHEAD)):
            prefetch(cells + places[i])
        for i in range(n):
            if i + AHEAD < n:
                prefetch(cells + places[i + AHEAD] - 1)
                prefetch(cells + places[i + AHEAD] + left_size)
            at = places[i]
            if cells[at].link != chosen:
                continue
            weight = cells[at].weight
            if weight & HEAVY:
                weight = heavy[weight ^ HEAVY]

            previous = at - 1
            if cells[previous].link & INSIDE:
                previous -= cells[previous].link ^ INSIDE
            old = cells[previous].link
            if old != LAST:
                pairs[old].count -= weight
                other = pairs[old].left
                new = tokens[other].before_new
                if new < first:
                    new = tokens[other].before_new = unused
                    pairs[new] = Pair(0, other, token, 0, 0)
                    unused += 1
                seen = sight(seen, pairs, cells, new, previous, weight)

            old = cells[at + left_size].link
            cells[at].link = LAST
            cells[at + left_size].link = INSIDE
            cells[at + size - 1].link = INSIDE | size - 1
            if old != LAST:
                pairs[old].count -= weight
                other = pairs[old].right
                new = tokens[other].after_new
                if new < first:
                    new = tokens[other].after_new = unused
                    pairs[new] = Pair(0, token, other, 0, 0)
                    unused += 1
                seen = sight(seen, pairs, cells, new, at, weight)
        pairs[chosen].count = 0
        self.pairs.size = <size_t>unused * sizeof(Pair)
        return seen - <Sighting*>self.sightings.data


cdef inline Sighting* sight(
    Sighting* seen, Pair* pairs, Cell* cells, uint32_t pair, uint32_t cell, int64_t weight
) noexcept nogil:
    """Count a new pair at a cell, and return the place for the next sighting."""
    pairs[pair].count += weight
    pairs[pair].size += 1
    cells[cell].link = pair
    seen.pair, seen.cell = pair, cell
    return seen + 1
