"""Aperiodic tilings: rule tables on one substitution engine."""
