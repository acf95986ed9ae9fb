"""The page in the system's Chromium, against the real command and its learning process."""

import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from dialog_gym.common.files import FileInUseError, sole_writer
from dialog_gym.logs import read_entries
from sb3_lhua import LHUA
from sb3_lhua.assistant.teaching.teacher import Course, open_teacher
from tests.sb3_lhua import visitors

PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1200, "height": 800}
# Generous, because the learning process has the lowest priority on a busy machine.
TIMEOUT_MS = 90_000


@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (chromium := next(found, None)):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs Chromium on the PATH")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def server(tmp_path):
    visitors.quick_model(visitors.clinic(tmp_path)).save(tmp_path / "bot")
    command = [sys.executable, "-c", "from sb3_lhua.cli import app; app()", "serve", "bot"]
    command += ["--learn", "--port", "0", "--token", "a-token-of-enough-length"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            link, owner_link = (process.stdout.readline().split()[-1] for _ in range(2))
            yield SimpleNamespace(process=process, link=link, owner_link=owner_link)
        finally:
            process.kill()


def open_page(browser, link, problems, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(TIMEOUT_MS)
    origin = link[: link.index("/", len("http://"))]
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(origin) or problems.append(request))
    page.goto(link)
    return page


def settle(page):
    expect(page.locator("body")).not_to_have_class("busy")


def type_message(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def press_choices_until_offered(page, wishes):
    """Press the button for each wish, and return how many were pressed."""
    pressed = 0
    for _ in range(40):
        if page.get_by_role("button", name="Yes, book it").count():
            return pressed
        chips = page.locator(".chip")
        wanted = chips.filter(has_text=re.compile("|".join([*wishes, "No preference"])))
        if chips.count():
            (wanted if wanted.count() else chips).first.click()
            pressed += 1
            settle(page)
        else:
            type_message(page, "yes")
    raise AssertionError(page.get_by_role("log").inner_text())


def tab_to(page, locator):
    for _ in range(30):
        if locator.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {locator}")


def test_people_book_teach_and_rate_and_a_kill_loses_nothing(browser, server, tmp_path):
    problems, model_file = [], tmp_path / "bot.zip"
    owner = open_page(browser, server.owner_link, problems, viewport=DESKTOP)
    phone = open_page(browser, server.link, problems, viewport=PHONE, has_touch=True)
    desktop = open_page(browser, server.link, problems, viewport=DESKTOP)
    with pytest.raises(FileInUseError), sole_writer(model_file):
        pass

    # One person has a wish of their own and a phone. Their words and the table's stay text.
    phone.get_by_role("button", name="my own wish").click()
    type_message(phone, f"{visitors.MARKUP[:-1]} /><b>hello</b>")
    expect(phone.get_by_role("log")).to_contain_text("<b>hello</b>")
    type_message(phone, "an eye test on Monday or Friday")
    assert press_choices_until_offered(phone, ["Friday"])
    phone.reload()
    expect(phone.locator(".offer")).to_contain_text(visitors.MARKUP)
    assert phone.locator("img, b").count() == 0
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert read_entries(tmp_path / "bot.dialogs.jsonl") == []

    # Meanwhile another follows a goal card, and books and rates from the keyboard.
    expect(desktop.get_by_role("heading", name="Teach the assistant")).to_be_focused()
    desktop.keyboard.press("Tab")
    desktop.keyboard.press("Enter")
    expect(desktop.get_by_label("Your message")).to_be_focused()
    wishes = desktop.locator("#goal dd").all_inner_texts()
    type_message(desktop, ", ".join(wishes))
    press_choices_until_offered(desktop, wishes)
    tab_to(desktop, desktop.get_by_role("button", name="Yes, book it"))
    desktop.keyboard.press("Enter")
    expect(desktop.get_by_role("heading", name="How did it go?")).to_be_focused()
    for key in ("Tab", "Space", "Tab", "Space", "ArrowRight", "ArrowRight", "ArrowRight", "Tab"):
        desktop.keyboard.press(key)
    desktop.keyboard.type("<i>fine</i>\n")
    expect(desktop.get_by_role("button", name="Start a new conversation")).to_be_focused()

    # The owner sees the dialog, and the curve grows once the model has learned from it.
    expect(owner.get_by_role("img", name="after 1 dialog")).to_have_count(2)
    owner.locator("summary").click()
    expect(owner.locator("details")).to_contain_text("<i>fine</i>")
    assert LHUA.load(model_file).real_dialogs == 1

    # The first person books, and the server is killed before they rate.
    phone.get_by_role("button", name="Yes, book it").click()
    expect(phone.locator(".booked")).to_contain_text("Friday")
    assert problems == []
    children = psutil.Process(server.process.pid).children()
    server.process.kill()
    _, alive = psutil.wait_procs(children, timeout=5)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    phone.get_by_role("button", name="Skip").click()
    expect(phone.get_by_role("alert")).to_contain_text("can't be reached")

    rated, unrated = read_entries(tmp_path / "bot.dialogs.jsonl")
    assert (rated.success, rated.rating, rated.comment) == (True, 4, "<i>fine</i>")
    assert list(rated.goal.constraints.values()) == wishes
    assert (unrated.success, unrated.goal, unrated.booking["day"]) == (True, None, "Friday")
    with open_teacher(Course(model_file)) as teacher:
        assert teacher.missed() == [unrated.transcript]
        teacher.teach(teacher.missed())
    assert LHUA.load(model_file).real_dialogs == 2
