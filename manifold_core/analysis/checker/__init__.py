"""Checks someone's own LLE or LPP against the published formulas."""
