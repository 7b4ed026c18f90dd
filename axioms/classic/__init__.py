"""The axioms of the literature, which prefer one document of a pair or abstain."""
