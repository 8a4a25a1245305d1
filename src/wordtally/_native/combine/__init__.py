"""The hash table in which a mapper counts."""
