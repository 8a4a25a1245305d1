"""From text to chunks, and from each chunk to its tokens."""
