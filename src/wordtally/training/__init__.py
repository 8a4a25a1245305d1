"""Training a byte-level BPE tokenizer on counted pre-tokens."""
