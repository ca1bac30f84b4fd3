from dataclasses import dataclass, field
from pathlib import Path

import pytest
from transformers import HfArgumentParser, TrainingArguments

from hf_disentangle import FairArguments, StyleArguments, UsageError
from hf_disentangle.cli.flags import flags_of
from hf_disentangle.cli.settings import FlagParser, parse_settings
from hf_disentangle.jobs.runs.arguments import RunSettings
from hf_disentangle.options import REQUIRED, Count, allow_one, option, positional


@dataclass(frozen=True, kw_only=True)
class Example:
    models: list[str] = positional("MODEL", "The models.")
    output_dir: Path = option(REQUIRED, "A folder.")
    swap: list[str] = option(["gender"], "What to swap, in 100% of rows.", choices=("gender", "names"))
    source: str | None = option(None, "A style.", flag="--from")
    to: str | None = option(None, "Another.", aliases=["--into"])
    rows: Count | None = option(None, "How many.")
    rate: float = option(0.5, "How fast.")
    strict: bool = option(True, "Be strict.")
    quotes: bool = option(False, "Quote.")
    max_effect: float | None = None
    seed: int = 0

    def __post_init__(self):
        allow_one(self, "source", "to")


def parsed(line):
    return parse_settings("swap-test", Example, line.split())


def test_a_dataclass_is_filled_from_arguments_in_any_order():
    found = parsed("--quotes 1 --output-dir o b --no_strict --rows=3 --swap names --swap gender --from x --rate -1")
    expected = {"swap": ["names", "gender"], "source": "x", "rows": 3, "rate": -1.0, "strict": False, "quotes": True}
    assert found == Example(models=["1", "b"], output_dir=Path("o"), **expected)
    assert parsed("a --output_dir o --strict false --into y") == Example(
        models=["a"], output_dir=Path("o"), strict=False, to="y"
    )


def test_a_config_gives_anything_as_it_is_written_and_arguments_win(tmp_path):
    lines = "models: [a, 010]\noutput_dir: o\nswap: names\nfrom: no\nrate: 1e-3\nquotes: yes\nstrict: off\nrows:\n"
    (tmp_path / "c.yaml").write_text(lines)
    common = {"output_dir": Path("o"), "source": "no", "rate": 0.001, "strict": False}
    assert parsed(f"--config {tmp_path}/c.yaml") == Example(models=["a", "010"], swap=["names"], quotes=True, **common)
    assert parsed(f"z --swap gender --no_quotes --config {tmp_path}/c.yaml") == Example(models=["z"], **common)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--output_dir o", "MODEL is required"),
        ("a", "--output_dir is required: A folder"),
        ("a --output_dir o --rows 0", "--rows must be a whole number above 0, not '0'"),
        ("a --output_dir o --rate fast", "--rate must be a number"),
        ("a --output_dir o --swap name", "one of gender, names, not 'name'. Did you mean names"),
        ("a --output_dir o --qoutes", "no flag --qoutes. Did you mean --quotes"),
        ("a --output_dir o --strict=maybe", "true or false"),
        ("a --output_dir o --seed -1", "--seed must be 0 or more"),
        ("a --output_dir o --from x --to y", "--to is not allowed with --from"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(UsageError, match=message):
        parsed(line)


def test_help_gives_the_usage_and_the_defaults(capsys):
    with pytest.raises(SystemExit):
        parsed("--help")
    text = " ".join(capsys.readouterr().out.split())
    assert "swap-test MODEL [MODEL ...] --output_dir DIR [--config YAML]" in text
    assert "100% of rows. (default: gender)" in text and "--no_strict turns it off" in text


def test_every_inherited_flag_is_read_as_transformers_reads_it():
    flags, reference = flags_of(TrainingArguments), HfArgumentParser(TrainingArguments)
    assert flags.keys() == vars(reference.parse_args([])).keys()
    del flags["liger_kernel_config"], flags["parallelism_config"]  # which it cannot read
    assert TrainingArguments(debug=flags.pop("debug").read(["underflow_overflow"])).debug == ["underflow_overflow"]
    for name, flag in flags.items():
        word = flag.choices[-1] if flag.choices else "1"
        ours, theirs = flag.read([word]), getattr(reference.parse_args([f"--{name}", word]), name)
        assert (name, ours, type(ours)) == (name, theirs, type(theirs))


def test_every_config_counts_and_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "gate.yaml").write_text("max_effect: 1\nto: 2024-13-45\n")
    (tmp_path / "place.yaml").write_text("output_dir: ~/out\nmodels: [~/model]\n")
    assert parsed("--config ~/gate.yaml --config ~/place.yaml") == Example(
        models=[f"{tmp_path}/model"], output_dir=tmp_path / "out", max_effect=1, to="2024-13-45"
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "has no settings"),
        ("# max_effect: 1", "has no settings"),
        ("max_effect:\nseed: 1", "gives max_effect no value"),
        ("max_effect: ~", "gives max_effect no value"),
        ("max_effect: []", "takes one value"),
        ("max_effect: {a: 2024-13-45}", "not YAML"),
        ("max_effect: 100", "earlier --config"),
        ("max_efect:", "Did you mean max_effect"),
        ('to: "a\\0"', "cannot be"),
        ("? [a]\n: 1", "unknown setting"),
    ],
)
def test_a_config_cannot_drop_a_gate_or_end_in_a_traceback(tmp_path, lines, message):
    (tmp_path / "gate.yaml").write_text("max_effect: 1\n" if "earlier" in message else "rate: 1\n")
    (tmp_path / "c.yaml").write_text(lines)
    with pytest.raises(UsageError, match=message):
        parsed(f"a --output_dir o --config {tmp_path}/gate.yaml --config {tmp_path}/c.yaml")


def test_a_gate_claims_its_folder_whatever_else_is_wrong(tmp_path):
    (tmp_path / "c.yaml").write_text("output_dir: configured\n")
    claimed = []
    for arguments in (["--output-dir=typed", "--config", ""], ["--config", f"{tmp_path}/c.yaml", "--no_such_flag"]):
        with pytest.raises(UsageError):
            parse_settings("swap-test", Example, arguments, claim=claimed.append)
    assert claimed == ["typed", "configured"]


def test_a_command_has_only_its_own_flags_and_lists_the_everyday_ones_first(cli):
    assert not {"bottleneck_size", "hide", "rebalance", "label_smoothing_factor"} & flags_of(StyleArguments).keys()
    assert "bottleneck_size" not in flags_of(FairArguments)
    text = FlagParser("train-fair", flags_of(FairArguments)).format_help().partition("options:")[2]
    places = [text.index(f"\n  --{name} ") for name in ("dataset", "label_column", "hide", "critic_steps")]
    assert places == sorted(places)
    everyday, research = cli("--help").out.split("for research:")
    assert "swap-test" in everyday and "sweep" in research and "sweep" not in everyday


def test_the_trainer_gets_a_commands_fixed_settings_and_none_of_the_groups_that_it_lacks():
    @dataclass
    class Tuning(RunSettings):
        save_total_limit: int | None = field(default=1, init=False)

    arguments = Tuning("out", dataset="rows.csv", max_steps=7).for_trainer()
    assert (arguments.save_total_limit, arguments.max_steps) == (1, 7)
    assert not (arguments.attribute_columns or arguments.hide or arguments.bottleneck_size)
