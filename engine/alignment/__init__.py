"""Where a transcript's words, or an earlier reading's syllables, fall in what the model heard."""
