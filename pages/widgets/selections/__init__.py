"""Selected and found rows, and what sets them apart."""
