"""What a study is: its model, manifest, settings and scales."""
