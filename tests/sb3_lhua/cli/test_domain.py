import pytest
from typer.testing import CliRunner

from sb3_lhua.cli import app


def run(*arguments):
    return CliRunner().invoke(app, ["domain", *arguments])


def test_init_then_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "menu.csv").write_text("dish,size\n[red]soup,small\n\x1b]0;x\apie,small\n")
    assert "lhua train --domain domain.toml" in run("init", "menu.csv").output
    result = run("check")
    assert result.exit_code == 0
    assert "menu: 2 rows, 2 slots" in result.output
    assert "Success ceiling: 1.000" in result.output
    assert "[red]soup" in result.output
    assert "\x1b" not in result.output

    again = run("init", "menu.csv")
    assert again.exit_code == 1
    assert "exists already" in again.output


def test_a_fault_is_a_message(tmp_path):
    (tmp_path / "domain.toml").write_text('tabel = "x.csv"')
    result = run("check", str(tmp_path))
    assert result.exit_code == 1
    assert "did you mean 'table'" in result.output


@pytest.mark.filterwarnings("default")
def test_flags_settle_what_a_table_leaves_open(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["Rooms", "café;date;status", "a;03/01/2027;free", "b;04/01/2027;held", "c;;taken"]
    (tmp_path / "t.csv").write_text("\n".join(lines), "cp1252")
    assert "--encoding" in run("init", "t.csv").output
    unsettled = run("init", "t.csv", "--encoding", "cp1252", "-o", "first").output
    assert unsettled.count("Set day_first = true") == 1
    assert "skipped line 1, which is above the header" in unsettled

    flags = ["--encoding=cp1252", "--month-first", "--keep=status=free", "--keep=status=held"]
    assert run("init", "t.csv", *flags).exit_code == 0
    report = run("check").output
    assert "1 March 2027 to 1 April 2027" in report
    assert "kept the 2 of 3 rows with status = 'free' or 'held'" in report
