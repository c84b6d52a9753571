"""Romanian text: its spelling, tokens and sentences."""
