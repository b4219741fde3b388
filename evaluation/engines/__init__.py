"""TTS and ASR adapters. Each imports its heavy library only when used."""
