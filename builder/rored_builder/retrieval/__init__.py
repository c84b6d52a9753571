"""Retrieval triplets: a corpus in, (query, positive, hard negative) rows out."""
