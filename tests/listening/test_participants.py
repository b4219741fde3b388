import pytest

from kolisten.evaluation.listening.participants import read_participants
from kolisten.evaluation.problems import InputError


@pytest.mark.parametrize(
    "content",
    [
        b"007a\n5f3b\n",
        b'\xef\xbb\xbf"007a",\r\n\r\n5f3b,\r\n007a,\r\n',
        b"Batch 3\nParticipant id\n007a\n5f3b\n",
        b"Submission id,Participant id,Status\n1,007a,APPROVED\n2,5f3b,RETURNED\n",
        "참가자 명단\n참가자 ID;상태\n007a;완료\n5f3b;완료\n".encode("cp949"),
    ],
)
def test_lists_as_people_save_them(tmp_path, content):
    (path := tmp_path / "ids.csv").write_bytes(content)
    assert read_participants(path) == ["007a", "5f3b"]


def test_a_table_without_the_column_names_it(tmp_path):
    (path := tmp_path / "ids.csv").write_text("Submission id,Status\n1,APPROVED\n")
    with pytest.raises(InputError, match="participant id"):
        read_participants(path)
