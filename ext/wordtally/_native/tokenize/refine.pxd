cimport cython
from libc.stdint cimport uint8_t, uint32_t

from wordtally._native.combine.combiner cimport Combiner
from wordtally._native.core.columns cimport Key
from wordtally._native.core.memory cimport Buffer
from wordtally._native.tokenize.casing cimport Casing
from wordtally._native.tokenize.last_step cimport LastStep
from wordtally._native.tokenize.segment cimport Segmenter


# All text passed in is padded. Tokens are appended to `out`, each followed by END_OF_TOKEN.
@cython.final
cdef class Refiner:
    cdef Segmenter segmenter
    cdef str form
    cdef uint32_t unclean  # the properties of a chunk that must be repaired or normalized
    cdef Casing casing
    cdef Combiner stop_words
    cdef LastStep last_step
    cdef bint keep_places, mark_punctuation, strict, allow_nul
    cdef bint defers  # chunks that are slow to cut are left for the stage after the merge
    cdef bint only_cuts  # no step follows the segmenter
    cdef bint keeps_ascii  # an ASCII chunk is its own only token
    cdef size_t longest, longest_changed
    cdef Buffer cleaned, pieces

    # Raise if the chunk is too long or, when strict, is not text. False if refining keeps it.
    cdef int check(self, const uint8_t* chunk, size_t size) except -1 nogil
    # Whether a mapper that only counts should pass this chunk on unrefined.
    cdef bint can_wait(self, const uint8_t* chunk, size_t size) noexcept nogil
    # Announce a chunk. If those announced are refined in order, slow ones are cut in one batch.
    cdef int foresee(self, const uint8_t* chunk, size_t size) except -1 nogil
    # Repair and normalize in place of `chunk`, and return its properties.
    cdef uint32_t clean(self, Key* chunk) except? 0xFFFFFFFF nogil
    cdef int refine(self, const uint8_t* chunk, size_t size, Buffer out) except -1 nogil
    # The steps after segmenting, for one token: its case, stop words, and the last step.
    cdef int finish(self, const uint8_t* token, size_t size, Buffer out) except -1 nogil
