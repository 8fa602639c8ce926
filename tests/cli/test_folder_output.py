import numpy as np
import pytest

import balustrade
from helpers.commands import command
from helpers.planted import planted


def test_a_slash_names_a_folder_even_if_there_is_none(tmp_path, write):
    np.savez(tmp_path / "a.npz", np.eye(2)[None, None])
    tokens = write("tokens", "a b")
    done = command("import", tmp_path / "a.npz", "--tokens", tokens, "-o", f"{tmp_path}/new/")
    assert done.stderr == f"error: {tmp_path}/new/: is a folder; name a file to write\n"
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("function", [balustrade.fit, balustrade.explore])
def test_a_folder_is_refused_before_the_trees_are_read(function, tmp_path):
    attention, _ = planted(2)
    with pytest.raises(balustrade.BalustradeError, match="is a folder; name a file"):
        function(attention, reference=tmp_path / "missing.mrg", output=tmp_path)


def test_a_folder_is_refused_before_the_model_is_loaded(tmp_path):
    broken = tmp_path / "model"
    broken.mkdir()
    with pytest.raises(balustrade.BalustradeError, match="is a folder; name a file"):
        balustrade.attend(broken, tmp_path, sentences=["a b"])
