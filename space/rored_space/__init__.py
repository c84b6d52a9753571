"""The web page: the Space on the Hub, and `rored app` on one's own machine."""
