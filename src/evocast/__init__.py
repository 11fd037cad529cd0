"""Predict cancer outcome from tumour evolution."""

from pathlib import Path

__version__ = "0.2.0"

BUNDLE = Path(__file__).parent / "bundle"  # the tools' descriptors, the workflows and their test data
REPOSITORY = "https://example.org/evocast"  # set this before publishing to a Tool Shed
