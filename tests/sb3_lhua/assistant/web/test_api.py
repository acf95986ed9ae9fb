from contextlib import ExitStack
from types import SimpleNamespace

import gymnasium as gym
import pytest
from starlette.testclient import TestClient

from dialog_gym.logs import read_dialogs, read_entries
from sb3_lhua.assistant import Assistant, Reply
from sb3_lhua.assistant.web import desk as desk_module
from sb3_lhua.assistant.web.access import Access
from sb3_lhua.assistant.web.app import create_app
from sb3_lhua.assistant.web.desk import Desk, Limits
from sb3_lhua.assistant.web.server import links
from sb3_lhua.assistant.web.views import visit_view
from tests.sb3_lhua import visitors

TOKEN = "a-token-of-enough-length"
ROW = {"service": "Eye test", "day": "Friday", "note": visitors.MARKUP}


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    env = visitors.clinic(tmp_path_factory.mktemp("clinic"))
    return Assistant(visitors.quick_model(env), env.unwrapped.task)


class Site:
    """A server in this process, with a clock that the test moves and a list for a learner."""

    def __init__(self, assistants, log, token=None, **limits):
        self.log, self.now, self.learned = log, 0.0, []
        self.access = Access(token)
        self.desk = Desk(assistants, log, Limits(**limits), clock=lambda: self.now)
        self.desk.learn = self.learned.append
        self.client = TestClient(create_app(self.desk, self.access), "http://127.0.0.1:8000")

    def start(self, **body):
        return self.client.post("/api/conversations", json=body).json()["id"]

    def post(self, visit, action, **body):
        return self.client.post(f"/api/conversations/{visit}/{action}", json=body)

    def book(self, visit, wishes=None):
        return visitors.book(lambda text: self.post(visit, "messages", text=text).json(), wishes)

    def wait(self, seconds):
        self.now += seconds
        self.client.portal.call(self.desk.close_idle)

    def results(self):
        return self.client.get("/api/results", params={"token": self.access.owner_token}).json()


@pytest.fixture
def open_site(assistant, tmp_path):
    def open_site(names=("bot",), **options):
        site = Site(dict.fromkeys(names, assistant), tmp_path / "log.jsonl", **options)
        stack.enter_context(site.client)
        return site

    with ExitStack() as stack:
        yield open_site


@pytest.fixture
def site(open_site):
    return open_site()


def refusal(response):
    return response.status_code, response.json()["error"]


def test_a_booking_is_logged_before_it_is_announced_and_learned_once_it_is_rated(site):
    visit = site.start()
    reply = site.book(visit)
    assert reply["booking"] == ROW
    assert ("Friday" in reply["text"], "Friday" in reply["caption"]) == (True, False)
    (entry,) = read_entries(site.log)
    assert (entry.booking, entry.success, entry.rating, entry.model) == (ROW, True, None, "bot")
    assert entry.words[1] == ("user", "Eye test, Friday")
    assert site.learned == []

    assert site.post(visit, "rating", success=False, rating=2, comment=" slow ").is_success
    (entry,) = read_entries(site.log)
    assert (entry.success, entry.rating, entry.comment, entry.goal) == (False, 2, "slow", None)
    assert site.learned == read_dialogs(site.log) == [entry.transcript]
    assert site.post(visit, "rating", rating=5).status_code == 404
    (figures,) = site.results()["models"]
    assert (figures["dialogs"], figures["success"]["mean"], figures["rating"]["mean"]) == (1, 0, 2)


def test_an_unrated_booking_is_judged_by_its_goal_card_and_learned_when_the_visitor_has_gone(site):
    first, second = (
        site.client.post("/api/conversations", json={"goal_card": True}).json() for _ in range(2)
    )
    assert site.book(first["id"], first["goal"]["constraints"])["missed"] == []
    other = {"Eye test": "Flu jab", "Flu jab": "Eye test", "Monday": "Friday", "Friday": "Monday"}
    wrong = {slot: other[value] for slot, value in second["goal"]["constraints"].items()}
    assert site.book(second["id"], wrong)["missed"] == list(wrong)
    site.wait(31 * 60)
    assert [dialog.success for dialog in site.learned] == [True, False]
    assert site.learned == read_dialogs(site.log)
    assert site.learned[0].goal.as_dict() == first["goal"]


def test_conversations_are_independent_and_can_be_found_again(site):
    first, second = site.start(), site.start()
    site.post(first, "messages", text="a flu jab on Monday or Friday")
    assert site.book(second)["booking"] == ROW
    found = site.client.get(f"/api/conversations/{first}").json()
    assert (len(found["words"]), found["turn"], found["is_over"]) == (3, 1, False)
    assert sorted(found["choices"]) == ["Friday", "Monday"]
    assert site.book(first, {"day": "Monday"})["booking"]["service"] == "Flu jab"


def test_an_answer_to_an_earlier_turn_is_refused(site):
    visit = site.start()
    seen = site.post(visit, "messages", text="eye test, Friday", turn=0).json()
    site.post(visit, "messages", text="no, Monday", turn=seen["turn"])
    status, reason = refusal(site.post(visit, "messages", text="yes", turn=seen["turn"]))
    assert (status, "moved on" in reason, read_entries(site.log)) == (409, True, [])


@pytest.mark.parametrize(
    ("text", "caption"),
    [
        ("Which day? I have Monday or Friday.", "Which day?"),
        ("For the day, I have Monday or Friday. Which would you like?", None),
        ("Which day? I have Monday, Friday and 3 more.", None),
    ],
)
def test_a_caption_leaves_out_only_what_the_buttons_repeat(site, text, caption):
    visit = site.desk.start()
    visit.reply = Reply(text, "day", ("Monday", "Friday"))
    assert visit_view(site.desk, visit)["caption"] == (caption or text)


def test_giving_up_is_a_failure_and_leaving_is_counted_apart(site):
    gave_up, left, silent, declined = (site.start() for _ in range(4))
    for visit in (gave_up, left):
        site.post(visit, "messages", text="a flu jab")
    for visit in (gave_up, declined):
        assert site.post(visit, "end").json()["is_over"]
    assert "has ended" in refusal(site.post(gave_up, "messages", text="yes"))[1]
    assert "Nothing was booked" in refusal(site.post(gave_up, "rating", success=True))[1]
    assert site.post(left, "rating", rating=3).status_code == 409
    site.wait(31 * 60)
    assert [entry.success for entry in read_entries(site.log)] == [False, None]
    assert [dialog.success for dialog in site.learned] == [False]
    (figures,) = site.results()["models"]
    assert (figures["dialogs"], figures["left"]) == (1, 1)
    assert "idle for 30 minutes" in refusal(site.post(silent, "messages", text="hi"))[1]


def test_a_stopping_server_logs_and_passes_on_all_that_it_holds(assistant, tmp_path):
    site = Site({"bot": assistant}, tmp_path / "log.jsonl")
    with site.client:
        site.book(site.start())
        site.post(site.start(), "messages", text="a flu jab")
    assert [entry.success for entry in read_entries(site.log)] == [True, None]
    assert len(site.learned) == 1


def test_a_booking_that_cant_be_logged_is_not_announced_until_it_can(site, monkeypatch):
    def full_disk(*args):
        raise OSError(28, "No space left on device")

    visit, replies = site.start(), []

    def say(text):
        replies.append(site.post(visit, "messages", text=text))
        return replies[-1].json() if replies[-1].is_success else {"is_over": True}

    with monkeypatch.context() as patch:
        patch.setattr(desk_module, "append_entries", full_disk)
        visitors.book(say)
        assert refusal(replies[-1])[0] == 507
        assert site.client.get(f"/api/conversations/{visit}").status_code == 507
    assert site.client.get(f"/api/conversations/{visit}").json()["booking"] == ROW
    assert [entry.booking for entry in read_entries(site.log)] == [ROW]


def test_compared_models_share_the_visitors_unnamed_and_results_outlast_a_restart(open_site):
    site = open_site(["secret-a", "secret-b"])
    seen = [site.client.get("/api/site").text]
    for _ in range(8):
        visit = site.start(goal_card=True)
        seen += [str(site.book(visit)), site.client.get(f"/api/conversations/{visit}").text]
        site.post(visit, "rating", success=True, rating=4)
    assert "secret" not in "".join(seen)
    models = site.results()["models"]
    assert [(each["model"], each["dialogs"]) for each in models] == [
        ("secret-a", 4),
        ("secret-b", 4),
    ]
    assert open_site(["secret-a", "secret-b"]).results()["models"] == models


def test_models_of_different_tables_are_not_compared(assistant, tmp_path):
    taxis = SimpleNamespace(task=gym.make("TaxiBooking-v0").unwrapped.task)
    with pytest.raises(ValueError, match="one and other book from different tables"):
        Desk({"one": assistant, "other": taxis}, tmp_path / "log.jsonl")


def test_a_full_server_refuses_newcomers_until_a_conversation_ends_or_idles(open_site):
    site = open_site(conversations=2, idle_seconds=60)
    active, finishing = site.start(), site.start()
    status, reason = refusal(site.client.post("/api/conversations", json={}))
    assert (status, "limit of 2 conversations" in reason) == (503, True)
    site.book(finishing)
    idle = site.start()
    assert len(site.learned) == 1
    site.wait(40)
    site.post(active, "messages", text="a flu jab")
    site.wait(40)
    assert site.post(idle, "messages", text="hello").status_code == 404
    assert site.post(active, "messages", text="Monday").is_success
    assert site.start()


def test_a_conversation_has_a_limit_of_messages_and_can_still_be_ended(open_site):
    site = open_site(messages=1)
    site.post(visit := site.start(), "messages", text="a flu jab")
    assert refusal(site.post(visit, "messages", text="Monday"))[0] == 429
    assert site.post(visit, "end").json()["is_over"]


@pytest.mark.parametrize(
    ("action", "body", "status", "cause"),
    [
        ("messages", b'{"text": "%s"}' % (b"a" * 1001), 413, "1000 characters, not 1001"),
        ("messages", b'{"text": "%s"}' % (b"a" * 20_000), 413, "16 kB"),
        ("messages", b'{"text": "  "}', 400, "empty"),
        ("messages", b'{"text": 5}', 400, "text=5"),
        ("messages", b'{"text": "\\ud83d"}', 400, "text="),
        ("messages", b'{"txt": "hi"}', 400, "txt"),
        ("messages", b"{}", 400, "'text' is missing"),
        ("messages", b"hello", 400, "JSON object"),
        ("messages", b'{"text": "\xe9"}', 400, "UTF-8"),
        ("messages", b"[" * 9000, 400, "JSON object"),
        ("rating", b'{"rating": 6}', 400, "rating=6"),
        ("rating", b'{"comment": "%s"}' % (b"a" * 1001), 413, "comment"),
        ("nothing", b"{}", 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_is_refused_with_its_cause_and_costs_no_turn(site, action, body, status, cause):
    visit = site.start()
    path, headers = f"/api/conversations/{visit}", {"Content-Type": "application/json"}
    found, reason = refusal(site.client.post(f"{path}/{action}", content=body, headers=headers))
    assert found == status
    assert cause in reason
    assert len(site.client.get(path).json()["words"]) == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.1:8000"}, 201),
        ({"Host": "localhost:8000", "Sec-Fetch-Site": "same-origin"}, 201),
        ({"Host": "[::1]:8000"}, 201),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.test:8000", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "["}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
    ids=str,
)
def test_other_sites_cant_drive_it(site, headers, status):
    response = site.client.post("/api/conversations", json={}, headers=headers)
    assert response.status_code == status
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_token_is_needed_for_everything_but_the_static_files(open_site):
    site = open_site(token=TOKEN)
    for path in ("/", "/api/site", "/api/conversations/x"):
        for params in ({}, {"token": "wröng"}):
            response = site.client.get(path, params=params)
            assert (response.status_code, "token is missing" in response.text) == (403, True)
    assert site.client.post("/api/conversations", json={}).status_code == 403
    assert site.client.get(f"/?token={TOKEN}", headers={"Host": "lab.test"}).is_success
    assert site.client.get("/api/site", headers={"Authorization": f"Bearer {TOKEN}"}).is_success
    assert site.client.get("/static/chat.js").is_success


@pytest.mark.parametrize("token", [None, TOKEN])
def test_visitors_cant_see_the_owners_page(open_site, token):
    site = open_site(token=token)
    for path in ("/owner", "/api/results"):
        assert site.client.get(path, params={"token": token or ""}).status_code == 403
        assert site.client.get(path, params={"token": site.access.owner_token}).is_success


def test_every_address_but_loopback_gets_a_token_in_its_link(monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "lab")
    assert links("127.0.0.1", 80, Access.for_address("127.0.0.1"))[0] == "http://127.0.0.1:80/"
    assert links("::1", 80, Access.for_address("::1"))[0] == "http://[::1]:80/"
    for address, name in (("0.0.0.0", "lab"), ("::", "lab"), ("192.0.2.7", "192.0.2.7")):
        access = Access.for_address(address)
        assert len(access.token) >= 16
        assert links(address, 80, access)[0] == f"http://{name}:80/?token={access.token}"
    for weak in ("", "secret"):
        with pytest.raises(ValueError, match="at least 16 characters"):
            Access.for_address("0.0.0.0", weak)
