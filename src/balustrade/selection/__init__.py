"""Chooses heads with reference trees."""
