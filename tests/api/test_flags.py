import pytest

from kolisten.flags import as_flags


@pytest.mark.parametrize(("message", "shown"), [
    ("Declare it with `scale`.", "Declare it with --scale."),
    ("`scale='1-5'`", "--scale 1-5"),
    ("`noise=-5`", "--noise -5"),
    ("`practice=N`", "--practice N"),
    ("`allow_missing=True`", "--allow-missing"),
    ("`dictation=False`", "--no-dictation"),
    ("`max_plays=None`", "--off max-plays"),
    ("`correct=['a', 'b']`", "--correct a --correct b"),
    ("`systems={'내것': 'wavs/'}`", "--system 내것=wavs/"),
    ("`columns={'clips': '{system}_{sentence}'}`", "--column 'clips={system}_{sentence}'"),
    ("`configure(attention={'rate': 0.1})`", "kolisten configure --attention-rate 0.1"),
    ("Run `report('my votes.csv', test='mos')`.", "Run `kolisten report 'my votes.csv' --test mos`."),
    ("`readings={'counters': {'번': 'sino'}}`", "--counter 번=sino"),
    ("Run `kolisten check` or `pip install x`.", "Run `kolisten check` or `pip install x`."),
])  # fmt: skip
def test_a_setting_is_shown_as_its_flag(message, shown):
    assert as_flags(message) == shown
