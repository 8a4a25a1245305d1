"""The libraries behind `--tokenizer words` and `--lemma`, each in a Counter loop on one core.

Usage: python -m bench.peers.words icu|lemmas INPUT OUTPUT
"""
