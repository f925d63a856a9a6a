"""Try to refute a derived dual with numbers."""

from numeric.confirm.over_functions import confirm
from numeric.confirm.results import Confirmation, Trial
from numeric.confirm.trial_summary import confirmation_blocks

__all__ = ["Confirmation", "Trial", "confirm", "confirmation_blocks"]
