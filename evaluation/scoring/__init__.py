"""Korean text: normalising, readings of numbers, distance, alignment, entities."""
