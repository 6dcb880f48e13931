"""The parts of the Groups tab."""
