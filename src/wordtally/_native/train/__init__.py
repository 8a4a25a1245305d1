"""Training a tokenizer on counted pre-tokens."""
