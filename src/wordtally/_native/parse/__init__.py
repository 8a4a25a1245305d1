"""Finding records and documents in the bytes of a file."""
