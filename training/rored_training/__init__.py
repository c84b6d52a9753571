"""Trains relation models: four families on one loop."""
