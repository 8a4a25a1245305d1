"""The tokens of a model, from the ids that its library gives."""
cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memset

from wordtally._native.core.bits cimport is_ascii
from wordtally._native.core.memory cimport Buffer, append, extend
from wordtally._native.tokenize.scanner cimport Span
from wordtally._native.tokenize.segment cimport Segmenter, emit
from wordtally._native.tokenize.unicode cimport INVALID, inspect

cdef enum:
    QUEUE_BYTES = 8192  # given much more at once, the library starts threads


@cython.final
cdef class Encoder(Segmenter):
    """`encode` gives the ids of a text. With no `separator`, each chunk is encoded alone."""

    def __cinit__(self, encode, name_of, str separator not None, uint32_t separator_id):
        self.encode, self.name_of = encode, name_of
        cdef bytes encoded = separator.encode()
        self.separator, self.separator_id = Buffer(), separator_id
        append(self.separator, <const char*>encoded, len(encoded))
        self.names, self.spans = Buffer(), Buffer()
        self.text, self.queued, self.ids = Buffer(), Buffer(), Buffer()

    cdef int queue(self, const uint8_t* chunk, size_t size) except -1 nogil:
        cdef size_t gap = self.separator.size
        if not gap or size > QUEUE_BYTES or not is_ascii(chunk, size) and needs_repair(chunk, size):
            return False
        if self.chunks_done:
            self.text.size = self.queued.size = self.chunks_done = 0
        append(self.text, chunk, size)
        append(self.text, self.separator.data, gap)
        append(self.queued, &chunk, sizeof(chunk))
        return self.text.size < QUEUE_BYTES

    cdef int encode_queue(self) except -1 with gil:
        if self.chunks_done or not self.queued.size:
            return 0
        cdef list found = self.encode(decoded(self.text.data, self.text.size))
        cdef size_t i, separators = 0
        self.ids.size = self.ids_done = 0
        cdef uint32_t* ids = <uint32_t*>extend(self.ids, len(found) * sizeof(uint32_t))
        for i in range(len(found)):
            ids[i] = found[i]
            separators += ids[i] == self.separator_id
        if separators != self.queued.size // sizeof(uint8_t*):
            raise RuntimeError("the tokenizer did not keep the chunks apart")
        return 0

    cdef int cut(
        self, const uint8_t* text, const uint8_t* end, uint32_t properties, Buffer out
    ) except -1 nogil:
        cdef const uint8_t** queued = <const uint8_t**>self.queued.data
        cdef const uint32_t* ids = <uint32_t*>self.ids.data
        if self.chunks_done * sizeof(text) == self.queued.size or queued[self.chunks_done] != text:
            return encode_alone(self, text, end - text, out)
        while ids[self.ids_done] != self.separator_id:
            emit_name(self, ids[self.ids_done], out)
            self.ids_done += 1
        self.chunks_done += 1
        self.ids_done += 1
        return 0


cdef inline bint needs_repair(const uint8_t* chunk, size_t size) noexcept nogil:
    return inspect(chunk, size) & INVALID != 0 or memchr(chunk, 0, size) != NULL


cdef inline str decoded(const uint8_t* text, size_t size):
    return PyUnicode_DecodeUTF8(<const char*>text, size, NULL)


cdef int encode_alone(
    Encoder self, const uint8_t* text, size_t size, Buffer out
) except -1 with gil:
    for number in self.encode(decoded(text, size)):
        emit_name(self, number, out)
    return 0


cdef inline int emit_name(Encoder self, size_t number, Buffer out) except -1 nogil:
    if number * sizeof(Span) >= self.spans.size or not (<Span*>self.spans.data)[number].end:
        learn_name(self, number)
    cdef Span span = (<Span*>self.spans.data)[number]
    return emit(out, self.names.data + span.start, span.end - span.start)


cdef int learn_name(Encoder self, size_t number) except -1 with gil:
    cdef bytes name = self.name_of(number).encode()
    cdef size_t added = max((number + 1) * sizeof(Span), self.spans.size) - self.spans.size
    memset(extend(self.spans, added), 0, added)
    (<Span*>self.spans.data)[number] = Span(self.names.size, self.names.size + len(name))
    return append(self.names, <const char*>name, len(name))
