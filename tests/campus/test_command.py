import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from edge.actions.names import ACTIONS
from edge.actions.prior import read_prior
from edge.campus.clustering import standardise
from edge.campus.fusion import prior_of, read_actions
from edge.campus.ledger import Ledger
from edge.campus.mapping import Mapping
from edge.campus.study import study
from edge.campus.synthetic import EXAMPLES, FIRST_STUDENT, HABITS, write_example
from edge.commands import campus
from edge.errors import UserError
from edge.schema import read_toml
from tests.campus.support import AREAS, COLUMNS, command, mapping_for, output, read
from tests.support import shared

ACTIONS_HEADER = ",".join(["group", *ACTIONS]) + "\n"
WITHHELD = "a number that is withheld, as it is of fewer than ten people"


@pytest.fixture(scope="module")
def report(example, tmp_path_factory):
    folder, out = example[0], tmp_path_factory.mktemp("report")
    priors = "--actions", folder / "actions.csv", "--prior", "Class-2", out / "prior.toml"
    assert command(folder / "campus.toml", "--out", out, *priors) == 0
    return out


def crowd(*groups):
    """Records of four days, from (people, hour, place) for each step."""
    rows = [
        f"{n},2019-04-0{day} {hour}:00,{place}\n"
        for people, hour, place in groups
        for n in people
        for day in "1234"
    ]
    return "id,time,place\n" + "".join(rows)


def everything_in(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_it_recovers_the_planted_groups_and_routines(example, report):
    assert output(report, "groups").people.tolist() == np.bincount(example[1]).tolist()
    routines = output(report, "routines").query("routine == 1").groupby("group")
    for habit, (_, steps) in zip(HABITS, routines, strict=True):
        assert steps.area.tolist() == habit.areas.split()
        assert steps.minutes_from_last_step[1:].tolist() == pytest.approx(np.diff(habit.hours) * 60, abs=6)


def test_no_identifier_is_written(report):
    assert not re.search(str(FIRST_STUDENT)[:5], str(everything_in(report)))


def test_neither_the_salt_nor_the_order_of_the_rows_changes_the_report(example, report, tmp_path):
    folder = shutil.copytree(example[0], tmp_path / "copy")
    for name in ("doors.csv", "payments.csv", "network.csv", "students.csv"):
        pd.read_csv(folder / name)[::-1].to_csv(folder / name, index=False)
    command(folder / "campus.toml", "--out", tmp_path / "out")
    assert everything_in(tmp_path / "out").items() <= everything_in(report).items()


def test_the_prior_is_the_classs_mix_of_the_tables_rows(example, report):
    folder, habits = example
    members = pd.read_csv(folder / "students.csv")["class"] == "class-2"
    expected = np.mean([HABITS[habit].actions for habit in habits[members]], axis=0) / 100
    prior = read_prior(report / "prior.toml")
    assert prior.adjust(np.full(7, 1 / 7)) == pytest.approx(expected, abs=0.002)


def test_a_prior_tips_a_close_call_and_leaves_a_clear_one(tmp_path):
    (tmp_path / "a.csv").write_text(ACTIONS_HEADER + "A,0,10%,70%,0,0,0,20%\nb,0,1,1,0,0,0,8\n")
    actions = read_actions(tmp_path / "a.csv")
    close, clear = np.array([0, 0, 0.45, 0, 0, 0, 0.55]), np.array([0, 0, 0.005, 0.99, 0, 0, 0.005])
    for mix, likeliest in ("A" * 18 + "B" * 2, "play_phone"), ("A" * 2 + "B" * 18, "writing"):
        prior = prior_of("7b", pd.Series(list(mix)), actions)
        assert [ACTIONS[n] for n in prior.adjust(np.array([close, clear])).argmax(axis=1)] == [
            likeliest,
            "sleeping",
        ]
    with pytest.raises(UserError, match="fewer than ten"):
        prior_of("7b", pd.Series(["A"] * 9), actions)


@pytest.mark.parametrize("row", ["B,0,0,0,0,0,0,0", "B,1,1,1,1,1,1,-1", "B,1,1,1,1,1,1", "A,1,1,1,1,1,1,1"])
def test_a_bad_row_of_actions_is_named(tmp_path, row):
    (tmp_path / "a.csv").write_text(f"{ACTIONS_HEADER}A,1,1,1,1,1,1,1\n{row}\n")
    with pytest.raises(UserError, match=r"a\.csv: row 3"):
        read_actions(tmp_path / "a.csv")


def test_a_small_group_leaves_no_trace_to_subtract(tmp_path):
    def report_with(few):
        text = crowd(
            (range(23), 8, "cafe"), (range(23, 40), 14, "library"), (range(40, 40 + few), 21, "cafe")
        )
        command(mapping_for(tmp_path, text, top="groups = 3"), "--out", tmp_path / "out")
        return [
            output(tmp_path / "out", name).to_csv() for name in ("groups", "features", "days", "routines")
        ]

    assert report_with(3) == report_with(9)
    assert output(tmp_path / "out", "groups").values.tolist() == [["A", 20, True], ["B", 10, True]]


def test_what_few_of_a_group_do_is_withheld(tmp_path):
    steps = (range(20), 8, "cafe"), (range(20, 40), 20, "library"), (range(2), 10, "library")
    command(mapping_for(tmp_path, crowd(*steps), top="groups = 2"), "--out", tmp_path / "out")
    assert sorted(output(tmp_path / "out", "days").hour) == [8, 20]
    assert output(tmp_path / "out", "features").query("feature == 'books: visits a day'")["mean"].count() == 1


@pytest.mark.parametrize("people", [1, 9])
def test_under_ten_people_give_an_empty_report(tmp_path, people):
    command(mapping_for(tmp_path, crowd((range(people), 8, "cafe"))), "--out", tmp_path / "out")
    assert "everything is withheld" in (tmp_path / "out/report.html").read_text("utf-8")
    assert all(output(tmp_path / "out", name).empty for name in ("groups", "days", "routines", "weights"))


def test_the_notes_count_no_records_of_under_ten_people(tmp_path):
    (tmp_path / "few.csv").write_text(crowd((range(9), 8, "cafe"), ([0], 9, "gym"), ([0], 10, "void")))
    few = f'[[source]]\nfiles = "few.csv"\nkind = "payment"\n{COLUMNS}'
    few += 'leave_out = { column = "place", value = "void" }\n'
    ledger = Ledger()
    read(mapping_for(tmp_path, crowd((range(10), 8, "cafe")), rest=few + AREAS), ledger)
    assert ledger.notes == [
        f"Payment records read: 40, and {WITHHELD}.",
        f"Records at places in no area, counted as “other”: {WITHHELD}.",
        f"Rows left out by leave_out: {WITHHELD}.",
    ]


def test_each_day_of_a_long_stay_counts_in_the_shares_of_days(tmp_path):
    stay = pd.date_range("2019-04-01 12:00", "2019-04-04 12:00", freq="20min")
    steps = [(time, "library") for time in stay]
    steps += [(f"2019-04-0{day} 14:00", "cafe") for day in "45"]
    steps += [(f"2019-04-0{day} 15:{minute}", "library") for day in "45" for minute in ("00", "45")]
    text = "id,time,place\n" + "".join(f"{n},{time},{place}\n" for n in range(10) for time, place in steps)
    command(mapping_for(tmp_path, text), "--out", tmp_path / "out")
    shares = output(tmp_path / "out", "days").set_index(["area", "hour"]).share_of_days
    assert [shares["books", hour] for hour in (9, 12, 15)] == [0.6, 0.8, 1]
    assert shares["food"].to_dict() == {14: 0.4}
    assert set(output(tmp_path / "out", "routines").share_of_days) == {0.4}


def test_people_who_are_all_alike_are_one_group(tmp_path):
    text = crowd((range(25), 8, "cafe"), (range(25), 9, "library"))
    command(mapping_for(tmp_path, text), "--out", tmp_path / "out")
    assert output(tmp_path / "out", "groups").people.tolist() == [25]
    assert output(tmp_path / "out", "routines").area.tolist() == ["food", "books"]


def test_users_text_stays_text(tmp_path):
    name = '=1+1;@A1 "><blink x="'
    areas = f"[[area]]\nname = '{name}'\nplaces = '*'"
    text = crowd((range(24), 8, "cafe"), (range(12), 9, "cafe"))
    command(mapping_for(tmp_path, text, top=f"title = '{name}'", rest=areas), "--out", tmp_path / "out")
    tags, texts, page = [], [], HTMLParser()
    page.handle_starttag, page.handle_data = lambda tag, _: tags.append(tag), texts.append
    page.feed((tmp_path / "out/report.html").read_text("utf-8"))
    assert "blink" not in tags
    assert name in texts
    assert set(output(tmp_path / "out", "days").area) == {"'" + name.replace(";", ";'")}


@pytest.mark.parametrize(
    ("top", "cause"),
    [
        ('timezone = "Mars"', "timezone must be"),
        ('timezone = "EST"', "no summer time"),
        ('weight = {feature = "sleep", value = 2}', "names no feature"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, top, cause):
    with pytest.raises(UserError, match=cause):
        command(mapping_for(tmp_path, crowd((range(2), 8, "cafe")), top=top), "--out", tmp_path / "out")


def test_the_example_is_seeded_and_overwrites_nothing(tmp_path):
    command("--example", tmp_path / "a", "--people", 1, "--days", 2, "--seed", 5)
    write_example(tmp_path / "b", 1, 2, 5)
    assert everything_in(tmp_path / "a") == everything_in(tmp_path / "b")
    with pytest.raises(UserError, match="not empty"):
        command("--example", tmp_path / "a")


def test_the_report_replaces_no_file_that_it_is_made_from(tmp_path):
    (tmp_path / "groups.csv").write_text("id\n1\n")
    roster = 'roster = {files = "groups.csv", person = "id"}'
    with pytest.raises(UserError, match=r"groups\.csv: is read by this run"):
        command(mapping_for(tmp_path, crowd(([1], 8, "cafe")), top=roster), "--out", tmp_path)
    assert (tmp_path / "groups.csv").read_text() == "id\n1\n"


def test_a_prior_replaces_only_an_earlier_prior(example, report, tmp_path):
    config, prior = tmp_path / "room-101.toml", report / "prior.toml"
    config.write_text('[room]\nid = "101"')
    run = example[0] / "campus.toml", "--out", tmp_path, "--actions", example[0] / "actions.csv"
    with pytest.raises(UserError, match=r"room-101\.toml: is there already"):
        command(*run, "--prior", "class-1", prior, "--prior", "class-2", config)
    with pytest.raises(UserError, match="a file of its own"):
        command(*run, "--prior", "class-1", prior, "--prior", "class-2", prior)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(campus, "EXTRA", ["a_package_that_is_absent"])
    with pytest.raises(UserError, match=r"pip install '\.\[campus\]'"):
        command("campus.toml")


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        ("door-cards", ["Door records read: 41,749.", "Rows left out by leave_out: 1,407."]),
        ("studentlife", ["Payment records read: 7,482.", f"Network records read: {WITHHELD}."]),
    ],
)
def test_the_real_sets_load_whole_with_the_example_mappings(tmp_path, name, notes):
    for path in shared(f"data/campus/{name}").iterdir():
        (tmp_path / path.name).symlink_to(path)
    ledger = Ledger()
    read(shutil.copyfile(EXAMPLES / f"{name}.toml", tmp_path / "campus.toml"), ledger)
    assert set(notes) <= set(ledger.notes)


def test_it_beats_plain_k_means_on_records_with_noisy_features(example):
    folder, habits = example
    records, random = read(folder / "campus.toml"), np.random.default_rng(0)
    noise = random.normal(size=(len(habits), 4)).repeat(12, axis=1) + random.normal(size=(len(habits), 48))
    mapping = replace(read_toml(folder / "campus.toml", Mapping), groups=4)
    found = study(records, pd.DataFrame(noise).add_prefix("noise "), mapping, Ledger())
    plain = KMeans(4, n_init=20, random_state=0).fit_predict(standardise(found.features.to_numpy()))
    planted = habits[found.groups.index]  # the roster is read first, and so numbers the people
    assert adjusted_rand_score(planted, found.groups) > 0.95
    assert adjusted_rand_score(planted, plain) < 0.7
