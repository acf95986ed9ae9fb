"""Getting TC-Bot's data: the cache, the download, a user's folder, and unsafe files."""

import os
import pickle
import shutil
import socket
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import gymnasium as gym
import pytest

from dialog_gym.domains.files import tcbot
from dialog_gym.domains.files.downloads import RETRIES


def make_domain(**kwargs):
    return gym.make("MovieBookingDDQ-v0", **kwargs).unwrapped.task.domain


def contents(domain):
    return domain.database.rows, domain.goals, domain.slots, domain.values


@pytest.fixture
def folder(shared, tmp_path):
    """A copy of the data that a test may spoil."""
    return shutil.copytree(
        shared / "data" / "tc-bot", tmp_path / "copy", copy_function=shutil.copyfile
    )


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """An empty cache, with the download pointed at a loopback port where nothing listens."""
    monkeypatch.setenv("DIALOG_GYM_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setattr(tcbot, "BASE_URL", f"http://127.0.0.1:{reserved.getsockname()[1]}/")
        yield tmp_path / "cache" / "tc-bot"


@pytest.fixture
def outages():
    """The errors with which the server answers its next requests."""
    return []


@pytest.fixture
def downloads(folder, empty_cache, outages, monkeypatch):
    """Serves ``folder`` on loopback, and lists the files asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            return self.send_error(outages.pop()) if outages else super().do_GET()

        def log_request(self, *args):
            asked.append(self.path.lstrip("/"))

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        monkeypatch.setattr(tcbot, "BASE_URL", f"http://127.0.0.1:{server.server_port}/")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield asked
        server.shutdown()


def test_only_missing_files_are_downloaded(downloads, empty_cache):
    domain = make_domain()
    assert (len(domain.database), len(domain.goals)) == (991, 128)
    assert downloads == list(tcbot.SHA256)
    downloads.clear()
    (empty_cache / tcbot.GOALS_FILE).unlink()
    assert contents(make_domain()) == contents(domain)
    assert downloads == [tcbot.GOALS_FILE]


def test_a_passing_outage_is_retried(downloads, outages):
    outages += [503, 503]
    assert len(make_domain().database) == 991
    assert downloads.count(tcbot.ROWS_FILE) == 3


def test_a_damaged_file_in_the_cache_is_replaced_or_named(downloads, empty_cache, outages):
    domain = make_domain()
    (empty_cache / tcbot.ROWS_FILE).write_bytes(pickle.dumps({}, 0))
    outages += [503] * (RETRIES + 1)
    with pytest.raises(FileNotFoundError, match=f"The cached {tcbot.ROWS_FILE} is damaged"):
        make_domain()
    assert contents(make_domain()) == contents(domain)


def test_others_can_read_the_cache(downloads, empty_cache):
    umask = os.umask(0o022)
    try:
        make_domain()
    finally:
        os.umask(umask)
    assert {path.stat().st_mode & 0o777 for path in empty_cache.iterdir()} == {0o644}


def test_a_silent_server_times_out(empty_cache, monkeypatch):
    monkeypatch.setattr("dialog_gym.domains.files.downloads.TIMEOUT_SECONDS", 0.01)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setattr(tcbot, "BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(FileNotFoundError, match="timed out"):
            make_domain()


def test_a_download_with_the_wrong_hash_is_not_kept(downloads, folder, empty_cache):
    (folder / tcbot.ROWS_FILE).write_bytes(pickle.dumps({}, 0))
    with pytest.raises(FileNotFoundError, match="SHA256"):
        make_domain()
    assert not list(empty_cache.iterdir())


def test_with_no_network_the_error_says_what_to_put_where(empty_cache):
    with pytest.raises(FileNotFoundError) as error:
        make_domain()
    for needed in (*tcbot.SHA256, tcbot.BASE_URL, str(empty_cache), "DIALOG_GYM_DATA"):
        assert needed in str(error.value)


def test_ddqs_folder_with_crlf_gives_the_same_domain(shared, empty_cache):
    data = shared / "data"
    assert b"\r\n" in (data / "ddq" / tcbot.ROWS_FILE).read_bytes()
    ddq, original = (make_domain(data_dir=data / name) for name in ("ddq", "tc-bot"))
    assert contents(ddq) == contents(original)
    assert not empty_cache.exists()


def test_a_binary_pickle_keeps_bytes_that_look_like_line_ends(tmp_path):
    path = tmp_path / "resaved.p"
    path.write_bytes(pickle.dumps(list(range(3000))))
    assert b"\r\n" in path.read_bytes()
    assert tcbot.read_pickle(path) == list(range(3000))


def test_a_folder_without_the_files_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match=tcbot.ROWS_FILE):
        make_domain(data_dir=tmp_path)


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_a_pickle_that_names_a_global_is_refused_unrun(folder, capsys, protocol):
    class Prints:
        def __reduce__(self):
            return print, ("ran",)

    (folder / tcbot.GOALS_FILE).write_bytes(pickle.dumps([Prints()], protocol))
    with pytest.raises(ValueError, match=r"is refused: it names the global \w+\.print"):
        make_domain(data_dir=folder)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        (tcbot.ROWS_FILE, lambda data: data[:5000], "movie_kb.1k.p is refused"),
        (tcbot.ROWS_FILE, lambda data: b"<html>", "movie_kb.1k.p is refused"),
        (tcbot.GOALS_FILE, lambda data: pickle.dumps({"all": []}), "not shaped as TC-Bot's"),
        (tcbot.INTENTS_FILE, lambda data: data + b"\nshout", "must list these intents"),
    ],
)
def test_a_spoilt_file_is_refused(folder, name, spoil, message):
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(ValueError, match=message):
        make_domain(data_dir=folder)
