import pytest

from engine import InputError, from_arrays, read_query

MODEL = from_arrays([([name], [1, 1]) for name in ("smoke", "lung cancer", "x-ray", "a#b")])


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "q.query").write_bytes(
            content if type(content) is bytes else content.encode()
        )
        return read_query(path, MODEL)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "2 0 1",
        "2\r\n0\r\n1\r\n\r\n",
        "\ufeff2\t0 1 # the causes\n",
        "3 0 1 0",
        "2.0 0.0 1.0",
        "2 0 1\n".encode("utf-16"),
        "smoke\nlung cancer\n",
        "# causes\r\nsmoke , lung cancer  # both\r\n",
        '"smoke","lung cancer"',
        "smoke\tlung cancer\t\n",
        "2\nsmoke\nlung cancer",
    ],
)
def test_a_query_as_users_save_it(read, content):
    assert read(content) == (0, 1)


def test_names_may_hold_signs_and_stand_apart_by_spaces(read):
    assert read("x-ray a#b smoke") == (2, 3, 0)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "ends early"),
        ("0", "no variable"),
        ("3 0 1", "announces 3 variable.*2 follow"),
        ("1 2 1", "Is it an evidence file"),
        ("2 0\n4", "line 2: The query names variable 4"),
        ("1 -1", "line 1: expected a variable as a whole number"),
        ("2, 0, 1", "not commas"),
        ("2,0,1", "not commas"),
        ("smoke\nsmok", "line 2: The model has no variable 'smok'"),
        ("smoke=yes", "and no states"),
        ("3\nsmoke\nx-ray", "announces 3 variable.*2 follow"),
        (b"\0\1\2\3\0", "not plain text"),
    ],
)
def test_a_bad_query_names_its_file_and_cause(read, content, message):
    with pytest.raises(InputError, match=f"q.query.*{message}") as error:
        read(content)
    assert str(error.value).count("q.query") == 1
