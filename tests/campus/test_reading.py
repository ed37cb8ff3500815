import pytest

from edge.campus.cells import People, read_number
from edge.campus.ledger import Ledger
from edge.campus.sheets import BadRow
from edge.errors import UserError
from tests.campus.support import AREAS, COLUMNS, mapping_for, read, times

HEADER = "id,time,place\n"
NUMBERED = "person = 1\ntime = 2\nplace = 3\n"
CLEAN = (
    HEADER
    + "0071,2019-04-25 17:42:49,cafe 1\n72,2019-04-01 08:05:00,食堂[进门]\n71,2019-04-02 00:10:00,library\n"
)
ZONE = 'timezone = "America/New_York"'


@pytest.mark.parametrize(
    ("text", "source", "encoding"),
    [
        (CLEAN, COLUMNS, "utf-8-sig"),
        (CLEAN, COLUMNS + 'encoding = "gbk"', "gbk"),
        (CLEAN.replace(",", "\t"), COLUMNS + 'encoding = "utf-16"', "utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"), COLUMNS, "utf-8"),
        ("Doors, April\n,,\n" + CLEAN.upper().replace(",", " , ") + ",,\n\n", COLUMNS, "utf-8"),
        (HEADER + CLEAN[len(HEADER) :].replace("\n", ",\n") + HEADER, COLUMNS, "utf-8"),
        ('"Doors\nApril\n2019",,\n' + CLEAN, COLUMNS, "utf-8"),
        (
            CLEAN.replace("time,place", '"Time\n(local)",place'),
            COLUMNS.replace('"time"', '"time (local)"'),
            "utf-8",
        ),
        (CLEAN.replace(",", "\t,").replace("\n", "\t\n"), COLUMNS, "utf-8"),
        (CLEAN.replace("\n72", f"\n\ufeff{HEADER}72"), COLUMNS, "utf-8-sig"),
        (CLEAN.replace("place", "2019"), COLUMNS.replace('"place"', "2019"), "utf-8"),
        (CLEAN[len(HEADER) :], NUMBERED, "utf-8-sig"),
        (CLEAN[len(HEADER) :].replace("cafe 1", "cafe a;b;c;d"), NUMBERED, "utf-8"),
        (
            HEADER + "71,4/25/2019 17:42,cafe 1\n72,4/1/2019 8:05,食堂[进门]\n71,4/2/2019 0:10,library",
            COLUMNS,
            "utf-8",
        ),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, source, encoding):
    records = read(mapping_for(tmp_path, text, source, encoding=encoding))
    assert records.person.tolist() == [0, 1, 0]
    assert times(records.minute) == ["2019-04-25 17:42", "2019-04-01 08:05", "2019-04-02 00:10"]
    assert records.area.tolist() == ["food", "food", "books"]


@pytest.mark.parametrize(
    ("text", "source", "cause"),
    [
        (CLEAN.replace("time", "when"), COLUMNS, "has no header with 'time'; check"),
        (CLEAN.replace("place", "place,ID"), COLUMNS, "row 1 has two columns called 'id'"),
        ("\n,,\n", COLUMNS, "holds no records"),
    ],
)
def test_a_column_that_cannot_be_found_is_named(tmp_path, text, source, cause):
    with pytest.raises(UserError, match=cause):
        read(mapping_for(tmp_path, text, source))


def test_every_spelling_of_a_time_gives_the_local_minute(tmp_path):
    spellings = [
        "2013/4/25 17:42",
        "2013-04-25T17:42:59.999",
        "2013年4月25日 17:42",
        "25.04.2013 17:42",
        "25/4/13 5:42:10 PM",
        "Thu 25-Apr-13 17:42",
        '"April 25, 2013 5:42 p.m."',
        "20130425174210",
        "41389.7375",
        "2013-04-25T21:42:00Z",
        "2013-04-26 05:42+08:00",
        "1366926130",
        "1366926130123",
    ]
    text = HEADER + "".join(f"1,{each},cafe\n" for each in spellings)
    assert times(read(mapping_for(tmp_path, text, top=ZONE)).minute) == ["2013-04-25 17:42"] * len(spellings)


def test_a_date_of_its_own_may_be_written_as_its_midnight(tmp_path):
    dates = "2019-04-25", "2019-04-25T00:00:00.000", "2019/4/25 0:00", "4/25/2019 12:00:00 AM"
    text = "id,day,time,place\n" + "".join(f"1,{date},8:05,cafe\n" for date in dates)
    records = read(mapping_for(tmp_path, text, COLUMNS + 'date = "day"'))
    assert times(records.minute) == ["2019-04-25 08:05"] * 4


def test_unix_times_follow_summer_time(tmp_path):
    records = read(mapping_for(tmp_path, HEADER + "1,1362898740,cafe\n1,1362898800,cafe", top=ZONE))
    assert times(records.minute) == ["2013-03-10 01:59", "2013-03-10 03:00"]


@pytest.mark.parametrize(
    ("later", "setting", "month_and_day"),
    [("25/04", "", "04-01"), ("04/25", "", "01-04"), ("02/04", 'date_order = "dmy"', "04-01")],
)
def test_a_later_row_or_the_mapping_settles_the_order(tmp_path, later, setting, month_and_day):
    text = f"{HEADER}1,01/04/2019 12:30 AM,cafe\n1,{later}/2019 8:00,cafe"
    assert (
        times(read(mapping_for(tmp_path, text, COLUMNS + setting)).minute)[0] == f"2019-{month_and_day} 00:30"
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,2019-04-01 8:00,cafe\n1,01/04/2019 8:00,cafe", 'two ways; set date_order = "dmy" or "mdy"'),
        ("1,25/04/2019 8:00,cafe\n1,04/25/2019 8:00,cafe", "another order"),
        ("\n1,1366926130,cafe", "timezone"),
        ('\n1,2019-04-01 8:00,"cafe\n2,2019-04-01 8:00,cafe', "unclosed quote"),
        ("\n1,2019-04-01 8:00,café", "is not utf-8 text"),
    ],
)
def test_a_fault_of_the_whole_file_is_never_skipped(tmp_path, rows, cause):
    with pytest.raises(UserError, match=f"in.csv: row 3.*{cause}"):
        read(mapping_for(tmp_path, HEADER + rows, encoding="cp1252"), Ledger(skip_bad_rows=True))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("9.87654E+11,2019-04-01 8:00,cafe", "rounded the identifier"),
        ("#N/A,2019-04-01 8:00,cafe", "person is missing"),
        ("987654,2019-02-30 8:00,cafe", "not a day"),
        ("987654,2019/4/1 下午 3:00,cafe", "not a day"),
        ("987654,2019-04-01 25:00,cafe", "time of day"),
        ("987654,2019-04-01,cafe", "time of day"),
        ("987654,1.37E+09,cafe", "rounded the time"),
        ("2019-04-01 8:00,987654,cafe", "time of day"),
        ("987654,2019-04-01 8:00", "place is missing"),
        ("987654,2019-04-01 8:00,cafe, north", "too many cells"),
    ],
)
def test_a_bad_row_is_named_and_stops_the_run_or_is_counted(tmp_path, caplog, row, cause):
    path, ledger = mapping_for(tmp_path, f"{CLEAN}\n{row}\n"), Ledger(skip_bad_rows=True)
    with pytest.raises(UserError, match=f"in.csv: row 6.*{cause}") as error:
        read(path)
    assert len(read(path, ledger)) == 3
    assert "Bad rows skipped: 1." in ledger.notes
    assert "in.csv: row 6" in caplog.text
    assert "87654" not in caplog.text + str(error.value)


def test_spellings_of_one_identifier_are_one_person():
    people = People()
    assert {people.number_of(each) for each in ("0012345", "12345.0", "'012345", "12,345", " 12345")} == {0}
    assert [people.number_of(each) for each in ("12E45", "12e45", "123450")] == [1, 1, 2]
    assert "12345" not in repr(vars(people))


@pytest.mark.parametrize(
    ("cell", "decimal", "number"),
    [("2.863", ".", 2.863), ("12,5", None, 12.5), ("1.234,50 €", None, 1234.5), ("(¥1,234)", ".", -1234)],
)
def test_numbers(cell, decimal, number):
    assert read_number(cell, decimal, "it") == number


@pytest.mark.parametrize(("cell", "decimal"), [("1,234", None), ("12,50", ".")])
def test_a_number_with_a_doubtful_comma_is_refused_with_the_cure(cell, decimal):
    with pytest.raises(BadRow, match="set decimal = "):
        read_number(cell, decimal, "it")


def test_a_file_named_after_its_person_joins_their_other_files_and_is_not_named(tmp_path):
    for name in ("meals_ann.txt", "meals_bob.txt", "wifi-bob.csv"):
        (tmp_path / name).write_text("2019-04-01 8:00,cafe\n")
    source = '[[source]]\nfiles = "{}"\nkind = "door"\ntime = 1\nplace = 2\n'
    path = tmp_path / "campus.toml"
    path.write_text(source.format("meals_*.txt") + source.format("wifi-*.csv") + AREAS, "utf-8")
    assert read(path).person.tolist() == [0, 1, 1]
    (tmp_path / "meals_bob.txt").write_text("noon,cafe\n")
    with pytest.raises(UserError, match=r"meals_\*.txt \(file 2 of 2, by name\): row 1"):
        read(path)


def test_a_roster_links_cards_to_people_unless_a_card_is_shared(tmp_path):
    (tmp_path / "list.csv").write_text("student,card\n1,7\n1,8\n2,9\n3,9\n")
    roster = '[[roster]]\nfiles = "list.csv"\nperson = "student"\npayment = "card"\n'
    text = HEADER + "".join(f"{card},2019-04-01 8:00,cafe\n" for card in (7, 8, 9, 1))
    seven, eight, shared, unlisted = read(mapping_for(tmp_path, text, rest=roster + AREAS)).person
    assert seven == eight
    assert len({seven, shared, unlisted}) == 3


@pytest.mark.parametrize(("person", "is_remarked"), [("card", True), ("id", False)])
def test_sources_that_name_people_differently_are_pointed_out(tmp_path, person, is_remarked):
    doors = f'[[source]]\nfiles = "in.csv"\nkind = "door"\nperson = "{person}"\ntime = 3\nplace = "place"\n'
    text, ledger = "id,card,time,place\n1,71,2019-04-01 8:00,cafe", Ledger()
    read(mapping_for(tmp_path, text, rest=doors + AREAS), ledger)
    assert ("door and payment records are mostly of different people" in str(ledger.notes)) == is_remarked


def test_the_first_area_wins_whether_it_names_a_place_or_a_pattern(tmp_path):
    areas = '[[area]]\nname = "first"\nplaces = ["Cafe 1", "lib*"]\n'
    areas += '[[area]]\nname = "second"\nplaces = ["*", "library"]\n'
    assert read(mapping_for(tmp_path, CLEAN, rest=areas)).area.tolist() == ["first", "second", "first"]


def test_places_in_no_area_are_kept_and_named_only_if_ten_people_go_there(tmp_path, caplog):
    rows = [f"{n},2019-04-01 8:00,{place}\n" for n in range(10) for place in ("gym", f"room of {n}", "0.0")]
    ledger, source = Ledger(), COLUMNS + 'leave_out = { column = "place", value = 0 }'
    records = read(mapping_for(tmp_path, CLEAN + "".join(rows), source), ledger)
    assert (records.area == "other").sum() == 20
    assert "11 places are in no [[area]], among them 'gym'\n" in caplog.text
    assert "Rows left out by leave_out: 10." in ledger.notes
