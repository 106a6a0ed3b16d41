from manifold_core.ui.workspace import DATA_SETTINGS as DATA_SETTINGS
