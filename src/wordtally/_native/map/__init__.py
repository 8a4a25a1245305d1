"""The mappers, and the stream of finished tokens that they count."""
