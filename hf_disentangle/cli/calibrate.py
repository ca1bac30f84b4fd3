from collections.abc import Sequence

from ..jobs.style.calibrate import CalibrateSettings, calibrate
from ..jobs.style.wording import calibration_summary
from .settings import parse_settings


def run(arguments: Sequence[str]) -> None:
    args = parse_settings("calibrate", CalibrateSettings, arguments)
    limits, fit = calibrate(args)
    print(calibration_summary(args.model, limits, (fit.merit_before, fit.merit_after) if fit else None))
