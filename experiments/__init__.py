"""Topics, judgments and runs, what axioms say of them, and comparing, tuning and fusing."""

import lazy_loader

# The exports are listed in __init__.pyi. Each is imported on first use, to keep start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
