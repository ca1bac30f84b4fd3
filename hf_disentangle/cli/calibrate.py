from collections.abc import Sequence

from ..reports.style import calibration_summary
from ..workflows.style.calibrate import CalibrateSettings, calibrate
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("calibrate", CalibrateSettings, arguments)
    limits, fit = calibrate(args)
    print(calibration_summary(args.model, limits, (fit.merit_before, fit.merit_after) if fit else None))
