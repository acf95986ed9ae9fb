import errno
import multiprocessing
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from dialog_gym.common.files import FileInUseError, atomic_write, sole_writer


def write(path, content):
    with atomic_write(path) as file:
        file.write(content)


def in_another_process(action):
    """The exit code of a process that does something: 7 if it finds the file in use."""

    def attempt():
        try:
            action()
        except FileInUseError as error:
            os._exit(7 if "model.zip is in use" in str(error) else 1)

    process = multiprocessing.get_context("fork").Process(target=attempt)
    process.start()
    process.join()
    return process.exitcode


def test_the_file_appears_only_once_it_is_whole(tmp_path):
    path = tmp_path / "new folder" / "model.zip"
    with atomic_write(path) as file:
        file.write(b"whole")
        assert not path.exists()
    assert path.read_bytes() == b"whole"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("error", [OSError, KeyboardInterrupt])
def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, error):
    path = tmp_path / "model.zip"
    path.write_bytes(b"old")
    with pytest.raises(error), atomic_write(path) as file:
        file.write(b"ha")
        raise error
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_is_written_through(tmp_path):
    link, target = tmp_path / "latest", tmp_path / "model.zip"
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert target.read_bytes() == b"new"


def test_a_kill_during_a_write_leaves_the_old_file_and_blocks_nobody(tmp_path):
    path = tmp_path / "model.zip"
    path.write_bytes(b"old")

    def die_halfway():
        with atomic_write(path) as file:
            file.write(b"ha")
            file.flush()
            os.kill(os.getpid(), signal.SIGKILL)

    assert (in_another_process(die_halfway), path.read_bytes()) == (-signal.SIGKILL, b"old")
    with sole_writer(path):
        pass
    assert list(tmp_path.iterdir()) == [path]


def test_a_held_file_is_refused_to_other_processes_until_the_outermost_hold_ends(tmp_path):
    path, link = tmp_path / "model.zip", tmp_path / "latest"
    link.symlink_to(path)
    with sole_writer(path):
        with sole_writer(link):
            write(path, b"mine")
        assert in_another_process(lambda: write(link, b"theirs")) == 7
        assert in_another_process(sole_writer(path).__enter__) == 7
        assert path.read_bytes() == b"mine"
    assert in_another_process(lambda: write(path, b"theirs")) == 0
    assert path.read_bytes() == b"theirs"


def test_threads_share_a_hold_and_write_whole_files(tmp_path):
    path = tmp_path / "model.zip"
    contents = [bytes([number]) * 50_000 for number in range(16)]
    with sole_writer(path), ThreadPoolExecutor(4) as threads:
        list(threads.map(write, [path] * 16, contents))
    assert path.read_bytes() in contents
    assert list(tmp_path.iterdir()) == [path]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "model.zip"
    path.touch(0o600)
    with atomic_write(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_full_disk_names_the_file(tmp_path):
    with pytest.raises(OSError, match=r"No space.*/model\.zip'"):  # noqa: SIM117
        with atomic_write(tmp_path / "model.zip"):
            raise OSError(errno.ENOSPC, "No space left on device")


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="not a regular file"):
        write(tmp_path / "pipe", b"")
