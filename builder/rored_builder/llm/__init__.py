"""Language models: one chat client, one reply cache, and the judge."""
