"""The sampler, trials, and the records that are stored."""
