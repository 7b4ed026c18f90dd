"""What axioms know of a ranked list, gathered once for all of them."""
