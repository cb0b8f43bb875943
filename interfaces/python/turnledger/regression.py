"""The regression kit: whether a release shows an old journal's cards and settlements differently."""

import os
from typing import cast

from ._link import Place
from .checks import Source, _check
from .model import Comparison, Report, Trace


def trace(source: Source) -> Trace:
    """Replays a journal, and lists what each record changed in its views. The steps hold no hash, so they snapshot."""
    return cast(Trace, _check("trace", source))


def record(source: Source, baseline: Place, *, replace: bool = False) -> Report:
    """Replays a journal, and saves its trace in the file `baseline`. Only `replace` overwrites one."""
    return cast(Report, _check("record", source, file=os.fspath(baseline), replace=replace))


def compare(source: Source, baseline: Place, *, strict: bool = False) -> Comparison:
    """Holds today's views against a baseline. With `strict`, added fields and changed wording count too."""
    return cast(Comparison, _check("compare", source, file=os.fspath(baseline), strict=strict))
