"""The ledger's events, as records of the logger `turnledger`."""

import logging

logger = logging.getLogger("turnledger")
logger.addHandler(logging.NullHandler())


def emit(level: str, target: str, message: str, time: float) -> None:
    """Logs an event under the time at which it happened, which for one from the background is before this call."""
    number = logging.getLevelNamesMapping()[level.upper()]
    if logger.isEnabledFor(number):
        record = logger.makeRecord(logger.name, number, target, 0, message, (), None)
        record.created = time
        record.msecs = time % 1 * 1000
        logger.handle(record)
