"""Choosing, uploading, reading and scaling the data."""
