cimport cython
from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.core.memory cimport Buffer
from wordtally._native.tokenize.segment cimport Segmenter


# Cuts chunks with a model's tokenizer. A call to it is dear, so chunks can be queued first, and
# are then encoded in one call, with a token of our own between them:
#
#     text    " low" SEPARATOR " tides" SEPARATOR
#     ids      1877     50257   47547     50257
@cython.final
cdef class Encoder(Segmenter):
    cdef object encode, name_of
    cdef Buffer separator
    cdef uint32_t separator_id
    cdef Buffer names, spans  # the tokens' names so far, and for each id its span of them
    cdef Buffer text, queued, ids  # the queued chunks, their addresses, and then their ids
    cdef size_t chunks_done, ids_done

    # Add a padded chunk that will soon be cut. False if the queue is then full.
    cdef int queue(self, const uint8_t* chunk, size_t size) except -1 nogil
    # Encode the queue. cut() must next be given its chunks in order, at the same addresses.
    cdef int encode_queue(self) except -1 with gil
