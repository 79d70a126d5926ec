"""From a design and a seed to trials; limits; free values and the unit cube."""
