"""Is a dual that was derived by hand right?"""

from numeric.check.verdict import Check, check
from numeric.check.verdict_summary import check_blocks

__all__ = ["Check", "check", "check_blocks"]
