"""From the candidates of both sources to the rows of the dataset."""
