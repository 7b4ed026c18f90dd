"""Filters on stored fields."""

from collections.abc import Mapping
from typing import Any

Where = Mapping[str, Any]
