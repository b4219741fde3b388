"""What `probe`, `transcribe`, `compare` and `simulate` say, in English only."""
