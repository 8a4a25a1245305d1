"""Learning the merges from runs of pre-tokens, within the memory budget."""

from collections import Counter
from collections.abc import Iterator, Sequence

from wordtally._native.train.bpe import MAX_BYTES, OutOfRoom, Trainer
from wordtally.batches import Batch
from wordtally.engine.budget import MB
from wordtally.errors import ResourceError
from wordtally.storage.runs import Run, read_run
from wordtally.training.vocabulary import SPELLING, Bpe

BESIDES_TRAINER = 48 * MB  # the interpreter, and batches on their way in
LEAST_COPIES = 16  # of the words' bytes: less than any training takes
AMPLE_COPIES = 48  # more than real text takes; advice is based on this
PER_TOKEN = 700  # for each entry of the vocabulary, while it is written out
NAME_COPIES = 8  # of each of its bytes, likewise


def _batches(runs: Sequence[Run]) -> Iterator[Batch]:
    for run in runs:
        yield from read_run(run)


def _merge(bpe: Bpe, runs: Sequence[Run], size: int, room: int) -> None:
    vocab, names = bpe.vocab, list(bpe.vocab)
    trainer = Trainer([vocab[chr(SPELLING[byte])] for byte in range(256)], room)
    taken = 0
    for words, counts in _batches(runs):
        if (taken := taken + words.size()) * LEAST_COPIES > room:
            raise OutOfRoom
        trainer.add(words, counts)
    trainer.start()
    while len(vocab) < size and (pair := trainer.best()):
        left, right = names[pair[0]], names[pair[1]]
        name = left + right
        if (cost := PER_TOKEN + NAME_COPIES * len(name)) > room:
            raise OutOfRoom
        room -= cost
        trainer.room -= cost // 4  # the rest is taken once the trainer has gone
        if name not in vocab:  # a special token may have this name already
            vocab[name] = len(names)
            names.append(name)
        trainer.merge(vocab[name])
        bpe.merges.append((left, right))


def _too_large(runs: Sequence[Run], size: int, memory: int, unit: int) -> ResourceError:
    """Say what budget, or what --min-count, would do. `unit` is what one occurrence counts."""
    sizes: Counter[int] = Counter()  # the bytes of the words with each count
    for words, counts in _batches(runs):
        for row, count in enumerate(counts.tolist()):
            sizes[count // unit] += len(words[row])
    total = left = sizes.total()
    fixed = BESIDES_TRAINER + min(size, total + 256) * PER_TOKEN
    cures = []
    if total <= MAX_BYTES:
        wanted = max(fixed + AMPLE_COPIES * total, memory * 3 // 2)
        cures.append(f"--memory {-(-wanted // (64 * MB)) * 64}M")
    fitting = min((memory - fixed) // AMPLE_COPIES, MAX_BYTES, total * 2 // 3)
    for count in sorted(sizes):
        left -= sizes[count]
        if 0 < left <= fitting:
            cures.append(f"--min-count {count + 1}")
            break
    limit = f"{memory // MB}M of memory" if total <= MAX_BYTES else "the limit of 1 GiB"
    return ResourceError(
        f"{sum(run.rows for run in runs):,} distinct pre-tokens of {total / MB:,.1f} MiB are too"
        f" many to train on within {limit}; use {' or '.join(cures) or 'a smaller corpus'}"
    )


def learn(bpe: Bpe, runs: Sequence[Run], size: int, memory: int, unit: int) -> None:
    """Add merges to `bpe` until it has `size` tokens, or every word is one token."""
    try:
        return _merge(bpe, runs, size, max(memory - BESIDES_TRAINER, 0))
    except OutOfRoom:
        pass  # leaving this clause frees the trainer
    raise _too_large(runs, size, memory, unit)
