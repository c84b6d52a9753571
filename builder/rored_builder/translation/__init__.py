"""FewRel in Romanian, with both entities carried through the translation."""
