import pytest

from hf_disentangle.files.record import record_all
from hf_disentangle.training.checkpoints import CHECKPOINT, remove_checkpoints


@pytest.mark.parametrize(
    ("keep", "best", "left"),
    [(0, None, []), (2, None, [20, 100]), (2, 3, [3, 100]), (1, 3, [3, 100]), (9, 3, [3, 20, 100])],
)
def test_only_the_checkpoints_that_we_wrote_are_removed(tmp_path, keep, best, left):
    for name in (1, 3, 20, 100, "100-copy"):
        (tmp_path / f"checkpoint-{name}").mkdir()
        (tmp_path / f"checkpoint-{name}" / "weights").write_text("w")
        if name != 1:
            record_all(tmp_path / f"checkpoint-{name}", CHECKPOINT)
    (tmp_path / "checkpoint-20" / "notes.txt").write_text("mine")
    remove_checkpoints(tmp_path, keep, best and str(tmp_path / f"checkpoint-{best}"))
    expected = {f"checkpoint-{name}" for name in (1, "100-copy", *left)}
    assert {path.parent.name for path in tmp_path.glob("*/weights")} == expected
    assert {path.name for path in tmp_path.iterdir()} == {*expected, "checkpoint-20"}
