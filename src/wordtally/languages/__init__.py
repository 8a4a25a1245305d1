"""What is known of each language: its elisions, its stems, its lemmas and its function words."""
