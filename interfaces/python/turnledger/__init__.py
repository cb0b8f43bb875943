"""A ledger that an orchestrator embeds, so that its agents never overspend and are charged exactly once.

Start at `Ledger`, or at `AsyncLedger` under asyncio. Every command, view, result and event is a dataclass here.
"""

from . import regression as regression
from ._native import __version__ as __version__
from .asynchronous import AsyncLedger as AsyncLedger
from .checks import replay as replay
from .checks import verify as verify
from .errors import *  # noqa: F403
from .ledger import Ledger as Ledger
from .model import *  # noqa: F403
from .turns import AsyncTurn as AsyncTurn
from .turns import Call as Call
from .turns import Turn as Turn
