"""Other libraries' methods: scikit-learn's, and any transformer that a user registers."""
