"""Pre-tokens, models' tokens and training. The peers write ids or merges, so only times compare."""

import shlex
from importlib.util import find_spec

from bench.peers.models import VOCABULARY
from bench.rows.base import COMMAND, LIBRARY, PYTHON, Row, command, ours, peers

GOALS = {"once": (2, 3), "prose": (4, 8), "code": (2, 3)}  # for counting, and for training
ENCODERS = {"BERT": "google-bert/bert-base-uncased", "XLM-R": "FacebookAI/xlm-roberta-base"}
TRAIN = f"import sys, wordtally as wt; wt.train_bpe(sys.argv[1], {VOCABULARY}, output=sys.argv[2])"


def _tokenizer_file(model):
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, "tokenizer.json")
    return cached if isinstance(cached, str) else hf_hub_download(model, "tokenizer.json")


def _peer(name, path):
    return {name: f"{peers(name, topic='models')[name]} {shlex.quote(path)}"}


def _counting(main):
    gpt2 = _tokenizer_file("openai-community/gpt2")
    for corpus, (goal, _) in GOALS.items():
        source, peer = main / f"{corpus}.txt", _peer("gigatoken-ids", gpt2)
        yield Row(f"gpt2, {corpus}", source, ours(tokenizer="gpt2"), peer, goal, False)
        yield Row(f"GPT-2's tokens, {corpus}", source, ours(tokenizer=gpt2), peer, goal, False)
    for name, model in ENCODERS.items():
        path, source = _tokenizer_file(model), main / "articles.jsonl"
        peer = _peer("tokenizers-ids", path)
        yield Row(f"{name}'s tokens", source, ours(tokenizer=path), peer, 2, False)


def rows(main, _others):
    if find_spec("huggingface_hub") and find_spec("tokenizers"):
        yield from _counting(main)
    as_gpt2 = {"gpt2": ours(tokenizer="gpt2")[COMMAND]}
    training = command("bpe", vocab_size=VOCABULARY)
    training[LIBRARY] = f'{PYTHON} -c {shlex.quote(TRAIN)} "$IN" "$OUT"'
    for corpus, (_, goal) in GOALS.items():
        source = main / f"{corpus}.txt"
        for name in ("cl100k", "o200k"):
            yield Row(f"{name}, {corpus}", source, ours(tokenizer=name), as_gpt2, 1 / 1.25, False)
        names = ["gigabpe", "gigatoken-bpe", *["rustbpe"] * (corpus == "once")]
        # Trainers print their progress, and a command's output is read as its own time.
        quiet = {name: f"{line} >&2" for name, line in peers(*names, topic="models").items()}
        yield Row(f"bpe, {corpus}", source, training, quiet, goal, False)
