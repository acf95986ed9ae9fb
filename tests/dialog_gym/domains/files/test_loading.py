import json
import shutil
from pathlib import Path

import gymnasium as gym
import pytest

from dialog_gym import Goal, check_domain, load_domain
from dialog_gym.domains.files.loading import UnknownValueWarning

ROOT = Path(__file__).parents[4]


@pytest.fixture
def clinic(tmp_path):
    return Path(shutil.copytree(ROOT / "examples/clinic", tmp_path / "clinic"))


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def test_format_1_still_loads():
    domain = load_domain(ROOT / "tests/fixtures/domain_v1/domain.toml")
    assert domain.slots == ("day", "fare", "port", "seats", "taskcomplete", "ticket")
    assert (domain.name, domain.basic, domain.lead) == ("ferry", ("port", "seats"), "port")
    assert domain.values["fare"] == ("07.50",)
    assert domain.goals == (Goal({"port": "North Quay", "seats": "2"}, ["day", "fare"]),)
    assert domain.phrases == {"port": {"name": "harbour"}}


@pytest.mark.parametrize("actions", ["intents", "slots"])
def test_the_rule_agent_books_from_a_domain_file(clinic, actions):
    env = gym.make("DialogDomain-v0", domain=str(clinic / "domain.toml"), actions=actions)
    env.reset(seed=0, options={"goal": 4})
    done = False
    while not done:
        _, _, done, _, info = env.step(env.unwrapped.rule_action())
    assert info["is_success"]


def test_goals_may_be_json_and_may_have_notes(clinic):
    goals = [
        {"constraints": {"Service": "eye TEST", "patients": 2}, "requests": ["fee"]},
        {"service": "Flu jab", "day": "?", "notes": "a regular"},
    ]
    (clinic / "goals.json").write_text(json.dumps(goals))
    edit(clinic / "domain.toml", "goals.csv", "goals.json")
    assert load_domain(clinic).goals == (
        Goal({"service": "Eye test", "patients": "2"}, ["fee"]),
        Goal({"service": "Flu jab"}, ["day"]),
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("domain.toml", "ask =", "aks =", r"domain.toml: Unknown key 'aks'"),
        ("domain.toml", "answer =", "answers =", "did you mean 'answer'"),
        ("domain.toml", 'table = "appointments.csv"', "", "The key 'table' is missing"),
        (
            "domain.toml",
            "format = 1",
            "format = 2\nnew = 1",
            "has format 2, and this version reads up to 1",
        ),
        ("domain.toml", 'lead = "service"', "lead = 3", "lead=3 is refused"),
        ("domain.toml", "lead =", "lead\u00a0=", r"not TOML.*line 9.*lead\\xa0"),
        ("domain.toml", '"room"', '"rom"', "domain.toml: answer: 'rom' .*did you mean 'room'"),
        ("domain.toml", "[details]", "[phrases.fe]\n[details]", "domain.toml: phrases.fe"),
        ("domain.toml", "patients = [", "day_first = true\npatients = [", r"above \[details\]"),
        ("domain.toml", "lead =", 'encoding = "klingon"\nlead =', "not the name of an encoding"),
        ("domain.toml", "lead =", 'decimal_mark = "x"\nlead =', "decimal_mark: this must be"),
        ("appointments.csv", "room", "Fee", "appointments.csv: line 1: the column 'fee' is rep"),
        ("goals.csv", "zip", "zap", "goals.csv: line 5: The goal names 'zap'"),
        ("goals.csv", "Flu jab,,Friday,,,,2", ",?,,,,,", "goals.csv: line 6: a goal needs a value"),
        ("goals.csv", "Friday", "#REF!", "goals.csv: line 6: 'day' holds the spreadsheet error"),
    ],
)
def test_a_fault_is_named_with_its_file_and_place(clinic, file, old, new, message):
    edit(clinic / file, old, new)
    with pytest.raises(ValueError, match=message):
        load_domain(clinic)


def test_a_missing_table_and_a_table_in_place_of_a_domain(clinic):
    with pytest.raises(ValueError, match="lhua domain init"):
        load_domain(clinic / "appointments.csv")
    edit(clinic / "domain.toml", "appointments", "apointments")
    with pytest.raises(FileNotFoundError, match=r"table: .*did you mean 'appointments\.csv'"):
        load_domain(clinic)


def test_check_says_why_goals_cannot_be_met(clinic):
    (clinic / "goals.csv").write_text(
        "service,day,zip,fee\nFlu jab,Monday,,?\nFlu jab,,7030,\nFlu jab,Tuesday,,\n"
        "Dental check,Friday,,?\n"
    )
    with pytest.warns(UnknownValueWarning, match="goals.csv: line 3: no row has zip"):
        report = check_domain(clinic)
    assert report.unmet == {
        1: "no row has zip = '7030' (did you mean '07030'?)",
        2: "no row has all of its constraints",
        3: "no row that meets it has fee",
    }
    assert report.ceiling == report.scripted_success == 0.25


def test_check_notices_too_few_turns(clinic):
    report = check_domain(clinic, max_turns=8)
    assert (report.ceiling, report.scripted_success) == (1, 0)
    assert "raise max_turns" in str(report)


def test_the_ceiling_of_the_tc_bot_goals(shared):
    assert check_domain("ddq").ceiling == 118 / 128
