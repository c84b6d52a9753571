"""Raw text in, entities and facts out."""
