"""What a page shows of its fits: pictures, scores, warnings and loadings."""
