"""What `--mask` means to the commands that test a model behind one."""

from collections.abc import Sequence

from ..errors import UsageError

GIVEN, FOUND = MASKS = ("given", "found")
HIDDEN = ("gender", "names")
MASK_HELP = (
    "Test the models behind masking, where each person's name is `given` to the mask, or has to be `found` by it."
)


def check_mask(mask: str | None, hide: Sequence[str]) -> None:
    if mask not in (None, *MASKS):
        raise UsageError(f"--mask is `given` where the mask is told each name, or else `found`, not {mask!r}.")
    if not mask and tuple(hide) != HIDDEN:
        raise UsageError("--hide says what --mask hides. Give --mask too.")
