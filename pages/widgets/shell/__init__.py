"""What every page stands on: its frame, the tab's state, the views and long work."""
