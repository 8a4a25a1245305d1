"""Groups in a mapper: numbers until a run is written. groups.pxd draws their keys."""
cimport cython
from libc.stdint cimport SIZE_MAX, int64_t, uint8_t
from libc.string cimport memcmp, memcpy

from wordtally._native.combine.combiner cimport NUMBER, Combiner
from wordtally._native.combine.drain cimport drain
from wordtally._native.core.bits cimport prefetch
from wordtally._native.core.columns cimport BATCH_BYTES, Key, Numbers, Text, TextBuilder, end_key
from wordtally._native.core.memory cimport Buffer, append, extend, reserve
from wordtally._native.reduce.prefixes cimport write_prefix
from wordtally._native.reduce.rowkeys cimport HEAD, NORM
from wordtally._native.reduce.sort cimport Item, Sorter, key_of, value_of
from wordtally._native.tokenize.scanner cimport Span

from wordtally.errors import InputError

cdef enum:
    LONGEST_NAME = 65536  # every row repeats it


@cython.final
cdef class Groups:
    def __cinit__(self):
        self.numbers = Combiner(NORM, SIZE_MAX, sizeof(Group))  # no head key holds that byte
        self.groups, self.head, self.staged = Buffer(), Buffer(), Buffer()

    cdef int enter(self, Key name) except -1 nogil:
        """Make this the current group. The name must be padded."""
        if name.size > LONGEST_NAME:
            refuse_name(name.size)
        cdef uint8_t* head = reserve(self.staged, 2 * name.size + 1)
        cdef size_t size = write_prefix(head, name, HEAD) - head
        if size == self.head.size and memcmp(head, self.head.data, size) == 0:
            return 0
        self.head.size = 0
        append(self.head, head, size)
        return look_up(self)

    cdef size_t footprint(self) noexcept nogil:
        return self.numbers.footprint()

    cdef int arrange(self, Sorter terms, write, size_t width) except -1:
        cdef size_t unflagged, i, placed = 0
        cdef Sorter heads = drain(self.numbers, &unflagged)
        cdef Item* spare = terms.items + terms.capacity
        cdef Group* group
        with nogil:
            heads.sort(True)
            find_ranges(self, terms)
            for i in range(heads.size):
                group = group_at(self, ~value_of(heads.items[i].ref))
                group.head = key_of(heads.items[i].ref)
                memcpy(
                    spare + placed, terms.items + group.first,
                    (group.end - group.first) * sizeof(Item),
                )
                placed += group.end - group.first
            memcpy(terms.items, spare, placed * sizeof(Item))
        write("heads", (head_rows(self, keys, numbers)[:1 + width] for keys, numbers in heads))
        return 0

    def named(self, batches):
        """Yield the batches with names in place of codes, cut to an ordinary size."""
        cdef Py_ssize_t start
        cdef Text keys, done
        for keys, *columns in batches:
            start = 0
            while start < keys.rows:
                done = with_names(self, keys, start)
                yield (done, *[column.slice(start, start + done.rows) for column in columns])
                start += done.rows

    cdef int clear(self) except -1:
        self.numbers.clear(False)
        self.groups.release()
        return look_up(self) if self.head.size else 0


cdef Text with_names(Groups self, Text keys, Py_ssize_t start):
    """Return the keys from `start` on with names in place of codes, as many as fill a batch."""
    cdef TextBuilder builder = TextBuilder()
    cdef Py_ssize_t i
    reserve(builder.data, 48 * keys.rows)
    reserve(builder.ends, sizeof(size_t) * keys.rows)
    for i in range(start, keys.rows):
        if i + 16 < keys.rows:
            prefetch(keys.keys[i + 16].data)
            prefetch(keys.keys[i + 16].data + 32)  # copy() reads that far
        put_named(self, builder, keys.keys[i])
        end_key(builder)
        if builder.data.size >= BATCH_BYTES:
            break
    return builder.finish()


cdef int refuse_name(size_t size) except -1 with gil:
    raise InputError(
        f"--by found a value of {size:,} bytes, and a group's name may have at most"
        f" {<int>LONGEST_NAME:,}; take a part of it with --by 'NAME~REGEX'"
    )


cdef int look_up(Groups self) except -1 nogil:
    """Give the current group its number and its code."""
    cdef Span spans[65]
    cdef int64_t number
    cdef size_t known = self.numbers.size
    spans[0].start, spans[0].end = 0, self.head.size
    self.numbers.apply(NUMBER, self.head.data, spans, 1, &number)
    if self.numbers.size > known:
        extend(self.groups, sizeof(Group))
        group_at(self, number).running = 0
        group_at(self, number).first = group_at(self, number).end = 0
    self.current, self.code_size = number, 0
    while True:
        self.code[self.code_size] = number & 127 | 128 * (number > 127)
        self.code_size, number = self.code_size + 1, number >> 7
        if number == 0:
            return 0


cdef inline size_t number_at(Sorter terms, size_t index) noexcept nogil:
    cdef Key key = key_of(terms.items[index].ref)
    return read_code(&key)


cdef void find_ranges(Groups self, Sorter terms) noexcept nogil:
    """Find where each group's terms lie. Steps double and then halve, so few keys are read."""
    cdef size_t first = 0, last, step, number
    while first < terms.size:
        number, last, step = number_at(terms, first), first, 1
        while last + step < terms.size and number_at(terms, last + step) == number:
            last, step = last + step, 2 * step
        while step > 1:
            step //= 2
            if last + step < terms.size and number_at(terms, last + step) == number:
                last += step
        group_at(self, number).first, group_at(self, number).end = first, last + 1
        first = last + 1


cdef tuple head_rows(Groups self, keys, Numbers numbers):
    """Return (head key, running words, no documents)."""
    cdef Numbers running = Numbers(numbers.rows)
    cdef Py_ssize_t i
    for i in range(numbers.rows):
        running.values[i] = group_at(self, ~numbers.values[i]).running
    return keys, running, Numbers.repeat(0, numbers.rows)
