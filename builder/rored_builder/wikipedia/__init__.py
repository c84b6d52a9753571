"""Distant supervision: sentences of Romanian Wikipedia whose links Wikidata relates."""
