"""Example models that ship with the app, importable as `bucketscope_assets`."""
