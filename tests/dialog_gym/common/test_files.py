import multiprocessing
import os
import signal

import pytest

from dialog_gym.common.files import atomic_write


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


def test_a_kill_during_a_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "model.zip"
    path.write_bytes(b"old")

    def die_halfway():
        with atomic_write(path) as file:
            file.write(b"ha")
            file.flush()
            os.kill(os.getpid(), signal.SIGKILL)

    writer = multiprocessing.get_context("fork").Process(target=die_halfway)
    writer.start()
    writer.join()
    assert (writer.exitcode, path.read_bytes()) == (-signal.SIGKILL, b"old")
