"""The tabs of the page. Each is built once for each language."""
