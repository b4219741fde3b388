"""Sets what recognisers wrote beside what people heard."""
