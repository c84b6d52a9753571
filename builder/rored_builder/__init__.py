"""Builds the RoRED dataset and retrieval triplets."""
