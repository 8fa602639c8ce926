import pytest

from balustrade import BalustradeError
from balustrade.corpus.datasets import read_europarl, unpack_europarl
from balustrade.corpus.parallel import intersect
from helpers.examples import write_archive


@pytest.mark.parametrize("unpacked", [False, True])
def test_europarl_is_read_from_an_archive_or_a_folder(tmp_path, unpacked):
    files = {"de-en.de": "DE", "de-en.en": "ab", "fr-en.en": "bc", "fr-en.fr": "FG"}
    source = write_archive(tmp_path / "europarl.tgz", files)
    if unpacked:
        for name, lines in files.items():
            (tmp_path / f"europarl-v7.{name}").write_text("\n".join(lines))
        source = tmp_path
    with pytest.raises(BalustradeError, match=r"lacks europarl-v7\.es-en\.en"):
        unpack_europarl(source, ["de", "es"], tmp_path / "out")
    unpack_europarl(source, ["de", "fr"], tmp_path / "out")
    joined = intersect(read_europarl(tmp_path / "out", ["de", "fr"]), "en")
    assert list(joined.rows) == [("E", "b", "F")]


def test_a_cut_off_archive_is_refused(tmp_path):
    path = write_archive(tmp_path / "europarl.tgz", {"de-en.de": map(str, range(9999))})
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(BalustradeError, match="no whole tar archive"):
        unpack_europarl(path, ["de", "en"], tmp_path / "out")
