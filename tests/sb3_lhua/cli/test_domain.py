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
