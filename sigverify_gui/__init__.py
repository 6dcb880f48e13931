"""Compare a questioned signature with known ones, and see why.

Names are imported on first use, so that `import sigverify_gui` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sigverify_gui.version import __version__ as __version__

if TYPE_CHECKING:
    from sigverify_gui.api.group import group as group
    from sigverify_gui.api.identify import Gallery as Gallery
    from sigverify_gui.api.identify import Identification as Identification
    from sigverify_gui.api.locate import locate as locate
    from sigverify_gui.api.report import results as results
    from sigverify_gui.api.report import write_report as write_report
    from sigverify_gui.api.verify import Verifier as Verifier
    from sigverify_gui.api.verify import verify as verify
    from sigverify_gui.base.errors import Cancelled as Cancelled
    from sigverify_gui.base.errors import SigverifyError as SigverifyError
    from sigverify_gui.case.audit.replay import replay as replay
    from sigverify_gui.engine.profile.file import load_profile as load_profile
    from sigverify_gui.engine.profile.file import save_profile as save_profile
    from sigverify_gui.engine.verification.writer import Settings as Settings
    from sigverify_gui.evaluation.calibrate import calibrate as calibrate
    from sigverify_gui.evaluation.corpus import open_corpus as open_corpus
    from sigverify_gui.evaluation.folds import Partition as Partition
    from sigverify_gui.fusion.roc import roc as roc
    from sigverify_gui.fusion.rules import fit_rule as fit_rule
    from sigverify_gui.lab.experiments import evaluate as evaluate
    from sigverify_gui.lab.experiments import experiment as experiment
    from sigverify_gui.report.results import Result as Result
    from sigverify_gui.retinas.settings import RetinaSettings as RetinaSettings

_HOMES = {
    "Result": "report.results",
    "replay": "case.audit.replay",
    "results": "api.report",
    "write_report": "api.report",
    "Verifier": "api.verify",
    "verify": "api.verify",
    "Cancelled": "base.errors",
    "SigverifyError": "base.errors",
    "load_profile": "engine.profile.file",
    "save_profile": "engine.profile.file",
    "Settings": "engine.verification.writer",
    "calibrate": "evaluation.calibrate",
    "open_corpus": "evaluation.corpus",
    "Partition": "evaluation.folds",
    "roc": "fusion.roc",
    "fit_rule": "fusion.rules",
    "Gallery": "api.identify",
    "Identification": "api.identify",
    "evaluate": "lab.experiments",
    "experiment": "lab.experiments",
    "locate": "api.locate",
    "group": "api.group",
    "RetinaSettings": "retinas.settings",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
