"""Other programs that count a model's tokens, or train a BPE.

Usage: python bench/peers/models.py PEER INPUT OUTPUT [TOKENIZER.json]
"""

import json
import sys

VOCABULARY = 32_000


def _write_ids(arrays, target):
    import numpy as np

    totals = np.zeros(1 << 18, np.int64)
    for ids in arrays:
        totals += np.bincount(ids, minlength=len(totals))
    with open(target, "w", encoding="utf-8") as file:
        file.writelines(f"{number}\t{totals[number]}\n" for number in np.flatnonzero(totals))


def gigatoken_ids(source, target, path):
    import gigatoken

    documents = gigatoken.Tokenizer(path).encode_files(gigatoken.TextFileSource([source]))
    ids, step = documents.layout.content.data, 1 << 20
    _write_ids((ids[start : start + step] for start in range(0, len(ids), step)), target)


def tokenizers_ids(source, target, path):
    import numpy as np
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(path)
    tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    def ids_in(lines):
        texts = [json.loads(line)["text"] for line in lines]
        encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
        return np.concatenate([np.array(encoding.ids, np.int64) for encoding in encodings])

    with open(source, "rb") as file:
        _write_ids(map(ids_in, iter(lambda: file.readlines(4 << 20), [])), target)


def gigatoken_bpe(source, target):
    import gigatoken

    _, merges = gigatoken.train_bpe(source, VOCABULARY, [])
    with open(target, "w", encoding="utf-8") as file:
        print(merges, file=file)


def gigabpe(source, target):
    import gigabpe

    gigabpe.train_tokenizer(
        [source], vocab_size=VOCABULARY, output=target, pretokenizer="bytelevel"
    )


def rustbpe(source, target):
    import rustbpe

    from wordtally.tokens.pretokens import PATTERNS

    trainer = rustbpe.Tokenizer()
    with open(source, encoding="utf-8", newline="") as file:
        texts = map("".join, iter(lambda: file.readlines(16 << 10), []))
        trainer.train_from_iterator(texts, VOCABULARY, pattern=PATTERNS["gpt2"].regex)
    with open(target, "w", encoding="utf-8") as file:
        print(trainer.get_mergeable_ranks(), file=file)


if __name__ == "__main__":
    globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
