"""``lhua serve``'s arguments. The running command is tested with a browser, in test_page.py."""

import re
import shutil
import socket
import sys
from pathlib import Path

import pytest
from starlette.testclient import TestClient
from typer.testing import CliRunner

from dialog_gym.logs import LogEntry, append_entries, read_entries
from sb3_lhua.cli import app
from tests.sb3_lhua import visitors

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def serve(arguments, exit_code=1):
    result = CliRunner().invoke(app, f"serve --port 0 {arguments}", catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return " ".join(result.output.split())


def test_a_log_gives_each_models_figures_with_intervals():
    entries = [
        LogEntry(model="new", success=number < 8, rating=3 + number % 2, words=[("user", "hi")])
        for number in range(10)
    ]
    append_entries("log.jsonl", [*entries, LogEntry(model="old\x1b[2J")])
    output = serve("--report log.jsonl", exit_code=0)
    assert "new 10 0.80 [0.49, 0.94] 10 3.5 [3.1, 3.9] 1.0 [1.0, 1.0] 0" in output
    assert r"old\x1b[2J 0 - 0 - - 1" in output


def test_several_models_are_served_with_one_log_and_two_links(tmp_path, monkeypatch):
    model = visitors.quick_model(visitors.clinic(tmp_path))
    for name in ("a", "b"):
        model.save(name)
    monkeypatch.setattr("sb3_lhua.assistant.web.server.run", lambda app, listener: None)
    output = serve("a b --token a-token-of-enough-length", exit_code=0)
    assert "For visitors: http://127.0.0.1:" in output
    assert output.count("?token=") == 2
    assert output.count("a-token-of-enough-length") == 1
    assert [file.name for file in tmp_path.glob("*.jsonl")] == ["comparison.dialogs.jsonl"]


def test_the_tutorials_three_commands_lead_from_a_workbook_to_a_booking(monkeypatch):
    def book(application, listener):
        with TestClient(application, "http://localhost") as client:
            visit = client.post("/api/conversations", json={}).json()["id"]
            path = f"/api/conversations/{visit}/messages"
            visitors.book(lambda text: client.post(path, json={"text": text}).json(), wishes)

    wishes = {"service": "Flu jab", "clinic": "Hillside Surgery"}
    monkeypatch.setattr("sb3_lhua.assistant.web.server.run", book)
    shutil.copy(ROOT / "examples" / "appointments.xlsx", ".")
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    commands = page.partition("```sh\n")[2].partition("```")[0]
    # The test trains less than the page says, and stays on loopback.
    commands = re.sub(r"--dialogs \d+", "--dialogs 1", commands)
    first, second, third = commands.replace("--host 0.0.0.0", "--port 0").splitlines()
    assert "--host" not in third
    for command in (first, second, third):
        result = CliRunner().invoke(app, command.removeprefix("lhua "), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    (entry,) = read_entries("run/model.dialogs.jsonl")
    assert entry.booking.items() >= wishes.items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name a model"),
        ("missing", "no saved model at missing.zip"),
        ("a a.zip", "named twice"),
        ("a b --learn", "--learn takes one model"),
        ("a --report log.jsonl", "no model"),
        ("--report log.jsonl", "log.jsonl"),
        ("a --token short", "at least 16 characters"),
    ],
)
def test_mistakes_get_a_message(arguments, message):
    assert message in serve(arguments)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Can't listen on 127.0.0.1, port {port}" in serve(f"a --port {port}")


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in serve("a")
