"""Random bytes into the tokenizers, and damaged blocks with sound checksums into the run reader.

WORDTALLY_FUZZ_SECONDS runs each for that long. Otherwise they take a fixed number of seeds.
"""

import itertools
import os
import random
import time
import zlib
from collections import Counter

import reference
from helpers import random_text
from model_reference import PATTERNS, hard_text, pre_tokens

import wordtally as wt
from wordtally._native.core.columns import Numbers, Text
from wordtally._native.core.kernel import choose_kernel, kernels
from wordtally._native.reduce.merge import Merge
from wordtally._native.tokenize.refine import NotText
from wordtally._native.write.blocks import BlockWriter, Damaged, decode_block
from wordtally.batches import python_rows
from wordtally.engine.counts import open_counts
from wordtally.options import make_options
from wordtally.storage.blobs import Blob
from wordtally.storage.lookup import Lookup
from wordtally.storage.runs import read_run
from wordtally.tokens.mappers import Mappers

ODD_BYTES = b"\0\x80\xbf\xc0\xc2\xe0\xa0\x9f\xed\xef\xf0\x90\x8f\xf4\xf5\xfe\xff \n"


def generators(usual):
    seconds = float(os.environ.get("WORDTALLY_FUZZ_SECONDS", 0))
    deadline = time.monotonic() + seconds
    seeds = itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count())
    return map(random.Random, seeds if seconds else range(usual))


def mutated(rng, data, changes):
    data = bytearray(data)
    for _ in range(changes):
        at = rng.randrange(len(data) + 1) if rng.random() < 0.7 else rng.randrange(24)
        new = bytes(rng.choices(rng.choice([ODD_BYTES, range(256)]), k=rng.choice([0, 1, 1, 1, 4])))
        data[at : at + rng.choice([len(new), len(new), 0, 1])] = new
    return bytes(data)


def mapped(options, data):
    found = Counter()

    def collect(channel, batches):
        for key, count in python_rows(batches):
            text = key.encode()
            for word in mappers.tokens(text, 0, len(text)) if channel == "chunks" else [text]:
                found[word.decode()] += count

    mappers = Mappers(options)
    mapper = mappers.mapper(1 << 17, collect)
    mapper.feed(data, 0, len(data))
    mapper.flush()
    return found


def test_tokenizers(monkeypatch):
    for rng in generators(600):
        data = mutated(
            rng, random_text(rng, rng.choice([2, 20, 200])).encode(), rng.choice([0, 1, 30])
        )
        options = rng.choice(
            [{}, {"tokenizer": "words"}, {"tokenizer": "line"}, {"pattern": r"\w+"}]
        )
        options |= {"lower": rng.random() < 0.5, "ngram": rng.choice([(1, 1), (1, 3)])}
        errors = rng.choice(["strict", "replace"])
        checked = make_options({**options, "errors": errors})
        monkeypatch.setenv("WORDTALLY_KERNEL", rng.choice(kernels()))
        choose_kernel()
        text = data.decode(errors="replace").replace("\0", " ")
        try:
            found = mapped(checked, data)
        except NotText:
            assert errors == "strict"
            assert text.encode() != data
            continue
        assert errors == "replace" or text.encode() == data
        known = all(reference.unicodedata.category(c) != "Cn" for c in text)
        assert not known or found == Counter(reference.tokens(text, **options)), data
        pieces = mapped(
            checked.replace(tokenizer="hadoop-boundary", pattern=None, lower=False, ngram=(1, 1)),
            data,
        )
        lines = reference.lines_of(data.decode(errors="replace"))
        assert not known or pieces == Counter(
            p for line in lines for p in reference.boundary_pieces(line)
        )


def test_pre_tokenizers(monkeypatch):
    for rng in generators(600):
        data = mutated(rng, hard_text(rng, rng.choice([2, 20, 200])).encode(), rng.choice([1, 30]))
        name = rng.choice([*PATTERNS])
        monkeypatch.setenv("WORDTALLY_KERNEL", rng.choice(kernels()))
        choose_kernel()
        found = mapped(make_options({"tokenizer": name, "errors": "replace"}), data)
        text = data.decode(errors="replace").replace("\0", " ")
        known = all(reference.unicodedata.category(c) != "Cn" and c != "ʕ" for c in text)
        assert not known or found == Counter(pre_tokens(name, text)), data


def test_run_reader(tmp_path):
    wt.count_texts([random_text(random.Random(0), 300)]).save(tmp_path / "a.tally")
    tally, outcomes = (tmp_path / "a.tally").read_bytes(), Counter()
    for rng in generators(4000):
        rows, blocks = rng.choice([1, 5, 300]), []
        keys = Text.of(sorted(rng.randbytes(rng.choice([0, 3, 40])) for _ in range(rows)))
        writer = BlockWriter(lambda block, *_, blocks=blocks: blocks.append(bytes(block)))
        writer.add(
            (keys, Numbers.of([rng.getrandbits(rng.choice([3, 20, 50])) for _ in range(rows)]))
        )
        writer.flush()
        body = mutated(rng, blocks[0], rng.choice([1, 3]))[8:]
        body = (len(body) + 8).to_bytes(4, "little") + body
        try:
            batch = decode_block(zlib.crc32(body).to_bytes(4, "little") + body)
            assert len(list(python_rows([batch]))) == len(batch[0])
            assert sum(len(merged[0]) for merged in Merge([[batch], [batch]], 1)) <= 2 * len(
                batch[0]
            )
            outcomes["read"] += 1
        except (Damaged, TypeError, OverflowError):
            outcomes["refused"] += 1

        if (damaged := mutated(rng, tally, 1)) != tally:
            try:
                (run,) = open_counts(Blob("", len(damaged), damaged), "a.tally").runs
                Lookup(run, 1).find(b"the")
                list(read_run(run, width=1))
            except wt.InputError:
                continue
            raise AssertionError(f"damage went unnoticed: {damaged!r}")
    assert outcomes["read"] and outcomes["refused"]
