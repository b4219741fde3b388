"""A blind listening test for Korean text-to-speech."""
