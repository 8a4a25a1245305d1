"""What a token is: how each tokenizer cuts text, and what is then done to each token."""
