"""The figures of a sweep, for the Sensitivity page and for its offline file."""
