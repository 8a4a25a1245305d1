"""The extensions, whose sources are in ext/. Each has a stub here."""
