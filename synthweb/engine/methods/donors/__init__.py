"""What trees, forests and the hot deck share: each row takes after a donor from its own cell."""

from .models import donor_method
from .pools import Partition, Sample

__all__ = ["Partition", "Sample", "donor_method"]
