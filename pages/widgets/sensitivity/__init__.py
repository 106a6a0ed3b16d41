"""The sections below the pictures on Sensitivity."""
