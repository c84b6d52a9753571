def triplets() -> None:
    raise NotImplementedError
