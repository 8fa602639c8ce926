import errno
import fcntl

import pytest

from balustrade import BalustradeError
from balustrade.launch.locks import locked


def test_a_folder_is_held_until_its_run_ends(tmp_path):
    with locked(tmp_path), pytest.raises(BalustradeError, match="another run is at work"):
        locked(tmp_path).__enter__()
    with locked(tmp_path):
        pass


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_a_run_goes_on_after_a_killed_one(write, monkeypatch, caplog, number):
    def flock(*_):
        raise OSError(number, "no locks")

    monkeypatch.setattr(fcntl, "flock", flock)
    with locked(write(".lock", "1\nanother-login-node\n").parent):
        assert "start no second run there" in caplog.text
