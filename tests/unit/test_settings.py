import pytest

from consolidate.errors import SettingsError
from consolidate.settings import MAX_BYTES, load_settings

CLEAN = "# für alle\n[gate]\nmin_sessions = 4\n"


def load(folder, content, env=None, flags=None):
    (folder / "config.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(folder, env or {}, flags or {})


def test_a_flag_beats_a_variable_which_beats_the_file(home):
    env = {"CONSOLIDATE_GATE_MIN_SESSIONS": "5"}
    assert load_settings(home, {}, {}).gate.min_sessions == 3
    assert load(home, CLEAN).gate.min_sessions == 4
    assert load(home, CLEAN, env, {"gate": {"min_sessions": None}}).gate.min_sessions == 5
    assert load(home, CLEAN, env, {"gate": {"min_sessions": 6}}).gate.min_sessions == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_file_reads_alike_however_it_was_saved(home, encoding, line_end):
    assert load(home, CLEAN.replace("\n", line_end).encode(encoding)).gate.min_sessions == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[gate]\nmin_session = 4", "unknown setting gate.min_session. Did you mean gate.min_sessions"),
        (
            "[gate]\nmin_sessions = 0",
            "gate.min_sessions in .*config.toml is wrong: .*>= 1",
        ),
        ("gate = 3", "setting gate in .*config.toml is wrong"),
        ("[gate\n", "not valid TOML.*line 1"),
        pytest.param("#" * (MAX_BYTES + 1), "over the limit", id="huge"),
    ],
)
def test_a_bad_file_is_explained(home, content, message):
    with pytest.raises(SettingsError, match=message):
        load(home, content)


def test_a_bad_variable_is_named(home):
    with pytest.raises(SettingsError, match="in CONSOLIDATE_GATE_MIN_AGREEMENT is wrong"):
        load_settings(home, {"CONSOLIDATE_GATE_MIN_AGREEMENT": "[high"}, {})
