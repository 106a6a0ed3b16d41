"""Downloads and figures."""
