"""`rored release`: each repository is staged in a folder and checked there, then committed and tagged."""
