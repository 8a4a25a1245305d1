"""From what the user named to blocks of text: finding, planning, decoding, records."""
