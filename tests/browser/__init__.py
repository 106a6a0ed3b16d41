"""A package, so that the browser and its event loop end when these tests do."""
