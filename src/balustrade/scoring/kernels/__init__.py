"""Scoring, compiled."""
