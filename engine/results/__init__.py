"""Hits, and what is shown of them."""

from . import detached as detached  # it tells pickle how to send hits
