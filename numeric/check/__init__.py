"""Is a dual that was derived by hand right?"""

from numeric.check.blocks import check_blocks
from numeric.check.verdict import Check, check

__all__ = ["Check", "check", "check_blocks"]
