"""Counting only the n-grams that may occur twice. engine/repeats.py tells how the passes fit."""
cimport cython
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from wordtally._native.core.bits cimport load, low_bytes, prefetch
from wordtally._native.core.columns cimport Numbers, Text, TextBuilder, end_key, put
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.map.counter cimport KeyCounter, queue_spans
from wordtally._native.map.fingerprint cimport bits_of, fold, word_for
from wordtally._native.map.grams cimport Grams
from wordtally._native.map.stream cimport TokenStream
from wordtally._native.tokenize.scanner cimport MAX_SPANS, Span
from wordtally._native.tokenize.segment cimport END_OF_TOKEN

cdef enum:
    AHEAD = 24  # n-grams between a prefetch and its use

cdef uint64_t BASE = 0xD6E8FEB86659FD93ULL  # of the rolling hash; it must be odd


@cython.final
cdef class Recorder(Grams):
    """Counts nothing, and writes the tokens to the channel `tokens`, `room` bytes at a time.

    A row is (neighbouring tokens, how many n-grams end among them, how many of them are carried).
    """

    cdef size_t shortest, room
    cdef TextBuilder rows
    cdef Buffer sizes, carried

    def __cinit__(self, size_t shortest, size_t longest, size_t most_bytes, size_t room):
        self.shortest, self.reach, self.room = shortest, longest - 1, room
        self.most_bytes, self.is_limit = most_bytes, True
        self.rows, self.sizes, self.carried = TextBuilder(), Buffer(), Buffer()

    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil:
        cdef size_t i, back, start = tokens[0].start, row = self.rows.data.size
        cdef int64_t grams = 0, carried = first
        for back in range(self.shortest - 1, min(self.reach + 1, end)):
            grams += end - max(first, back)
        if grams == 0:
            return 0
        put(self.rows, counter.text + start, tokens[end - 1].end + 1 - start)
        cdef uint8_t* copied = self.rows.data.data + row
        for i in range(end):
            copied[tokens[i].end - start] = END_OF_TOKEN
        end_key(self.rows)
        append(self.sizes, &grams, sizeof(grams))
        append(self.carried, &carried, sizeof(carried))
        if self.rows.data.size + 5 * self.sizes.size > self.room:
            write_rows(self, counter)
        return 0

    cdef int finish(self, KeyCounter counter) except -1:
        return write_rows(self, counter)


cdef int write_rows(Recorder self, KeyCounter counter) except -1 with gil:
    cdef Text rows = self.rows.finish()
    cdef Numbers sizes = Numbers(rows.rows), carried = Numbers(rows.rows)
    append(sizes.cells, self.sizes.data, self.sizes.size)
    append(carried.cells, self.carried.data, self.carried.size)
    counter.write("tokens", [(rows, sizes, carried)])
    self.rows.data.size = self.rows.ends.size = self.sizes.size = self.carried.size = 0
    return 0


def replay(TokenStream stream not None, Text rows not None, Numbers carried not None):
    """Pass a recorder's rows through a stream again."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(min(rows.rows, carried.rows)):
            stream.text.size, stream.carried = 0, carried.values[i]
            append(stream.text, rows.keys[i].data, rows.keys[i].size)
            stream.count_all()


cdef inline uint64_t hash_token(const uint8_t* token, size_t size) noexcept nogil:
    cdef uint64_t hashed = size
    while size >= 8:
        hashed, token, size = fold(hashed, load(token)), token + 8, size - 8
    return fold(hashed, load(token) & low_bytes(size))


@cython.final
cdef class Sieve(Grams):
    """Two Bloom filters of n-grams, of `words` words each: those seen once, and those seen again.

    While it `learns`, it counts nothing, and the two filters' words alternate in memory.
    Otherwise it has only the second filter, and counts the n-grams that may be in it.
    """

    cdef size_t shortest, words
    cdef bint learns
    cdef Buffer filters, sums
    cdef uint64_t hashes[MAX_SPANS + AHEAD]
    cdef readonly int64_t skipped  # n-grams, each of which occurs only once

    def __cinit__(self, size_t shortest, size_t longest, size_t words, bint learns):
        cdef size_t size = words * sizeof(uint64_t) * (1 + learns)
        self.shortest, self.reach, self.most_bytes = shortest, longest - 1, SIZE_MAX
        self.words, self.learns, self.filters = words, learns, Buffer(size)
        self.sums = Buffer((MAX_SPANS + longest) * sizeof(uint64_t))
        if learns:
            memset(extend(self.filters, size), 0, size)

    def learned(self, size_t start, size_t end):
        """Return these words of the two filters."""
        end = min(end, self.words * self.learns)
        cdef Numbers once = Numbers(end - min(start, end)), again = Numbers(once.rows)
        cdef const int64_t* filters = <const int64_t*>self.filters.data
        cdef Py_ssize_t i
        for i in range(once.rows):
            once.values[i], again.values[i] = filters[2 * (start + i)], filters[2 * (start + i) + 1]
        return once, again

    def add(self, Numbers again not None):
        """Add the next words of the second filter. All must be added before counting."""
        append(self.filters, again.values, again.rows * sizeof(int64_t))

    cdef int form(
        self, KeyCounter counter, const Span* tokens, size_t first, size_t end
    ) except -1 nogil:
        """sums[i] is a polynomial of the first i tokens' hashes, so an n-gram's is a difference."""
        cdef uint64_t* sums = <uint64_t*>self.sums.data
        cdef const uint8_t* text = counter.text
        cdef uint64_t power = 1
        cdef size_t i, n, start
        if self.filters.size < self.words * sizeof(uint64_t):
            return 0
        sums[0] = 0
        for i in range(end):
            sums[i + 1] = sums[i] * BASE + hash_token(
                text + tokens[i].start, tokens[i].end - tokens[i].start
            )
        for n in range(1, min(self.reach + 1, end) + 1):
            power *= BASE
            if n < self.shortest:
                continue
            start = max(first, n - 1)
            for i in range(start, end):
                self.hashes[i - start] = fold(sums[i + 1] - sums[i + 1 - n] * power, n)
            if self.learns:
                learn(self, end - start)
            else:
                sift(self, counter, tokens + start + 1 - n, tokens + start, end - start)
        return 0


cdef void learn(Sieve self, size_t count) noexcept nogil:
    cdef uint64_t* filters = <uint64_t*>self.filters.data
    cdef const uint64_t* hashes = self.hashes
    cdef size_t i, words = self.words
    cdef uint64_t* pair
    cdef uint64_t bits
    for i in range(min(count, <size_t>AHEAD)):
        prefetch(filters + 2 * word_for(hashes[i], words))
    for i in range(count):
        prefetch(filters + 2 * word_for(hashes[i + AHEAD], words))
        pair, bits = filters + 2 * word_for(hashes[i], words), bits_of(hashes[i])
        pair[1] |= bits & -<uint64_t>(bits & ~pair[0] == 0)
        pair[0] |= bits


cdef int sift(
    Sieve self, KeyCounter counter, const Span* firsts, const Span* lasts, size_t count
) except -1 nogil:
    cdef const uint64_t* again = <const uint64_t*>self.filters.data
    cdef const uint64_t* hashes = self.hashes
    cdef size_t i, words = self.words, kept = 0
    for i in range(min(count, <size_t>AHEAD)):
        prefetch(again + word_for(hashes[i], words))
    for i in range(count):
        prefetch(again + word_for(hashes[i + AHEAD], words))
        if bits_of(hashes[i]) & ~again[word_for(hashes[i], words)] == 0:
            counter.spans[counter.queued].start = firsts[i].start
            counter.spans[counter.queued].end = lasts[i].end
            queue_spans(counter, counter.queued + 1, lasts[i].end - firsts[i].start)
            kept += 1
    self.skipped += count - kept
    return 0


def seen_again(learned):
    """Return the second filter of all the text, from the same words of each part's two filters."""
    cdef Numbers once, again
    cdef Py_ssize_t i, rows = min([len(column) for part in learned for column in part])
    cdef Numbers any_once = Numbers.repeat(0, rows), any_again = Numbers.repeat(0, rows)
    for once, again in learned:
        for i in range(rows):
            any_again.values[i] |= again.values[i] | once.values[i] & any_once.values[i]
            any_once.values[i] |= once.values[i]
    return any_again
