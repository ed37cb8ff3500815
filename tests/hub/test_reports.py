"""Lessons, their reports and their CSV."""

import re
import threading
import time
from datetime import timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.hub.reporting import export as exporting
from edge.hub.reporting.chart import Chart
from edge.hub.reporting.clock import ALWAYS, parse_time
from edge.hub.reporting.lessons import Period, lessons_before
from edge.hub.reporting.report import Report
from edge.hub.reporting.slices import second_of
from edge.hub.settings import Site
from edge.hub.storage.retention import purge
from tests.hub.support import DAY, NINE, Store, counts, message, stamp, table_of, text_of
from tests.support import Finished


def report_url(start=NINE, end=NINE + 600, page="lesson"):
    return f"/rooms/1/{page}?from={stamp(start)}&to={stamp(end)}"


def a_record_a_minute(start, minutes, **fields):
    return [counts(start + 60 * n, at=start + 60 * n, **fields) for n in range(minutes)]


def test_breaks_bells_long_silences_and_midnight_end_a_lesson_and_a_short_outage_does_not(store):
    stretches = [(0, 10, 30), (10, 2, 1), (12, 8, 30), (30, 10, 30), (40, 3, 0), (43, 7, 30), (55, 5, 30)]
    for start, minutes, people in [*stretches, (81, 9, 30), (835, 10, 30)]:
        store.take(*a_record_a_minute(NINE + 60 * start, minutes, people=people))
    store.take(message("status", state="off-timetable"), now=NINE + 50 * 60)
    with store.engine.connect() as connection:
        found = sorted(lessons_before(connection, 1, ALWAYS, ZoneInfo("Europe/Berlin")))
    in_minutes = [((start - NINE) // 60, (end - NINE) // 60) for start, end in found]
    assert in_minutes == [(0, 40), (43, 50), (55, 60), (81, 90), (835, 840), (840, 845)]


def test_a_report_gives_totals_episodes_gaps_and_earlier_lessons_and_outlasts_its_seconds(store):
    hands = {**dict.fromkeys(range(100, 110), 2), **dict.fromkeys(range(114, 120), 6), 200: 1}
    lesson = [counts(n, people=20, asking=hands.get(n, 0)) for n in range(600) if not 240 <= n < 360]
    store.take(*lesson, *a_record_a_minute(NINE - DAY, 45, people=10, asking=5), now=NINE)
    pages = store.pages()
    in_both = (
        "Monday 13 January 2025, 09:00 to 09:10 UTC",
        "People, on average 20",
        "Time with a hand up 17 s Time recorded 80%",
        "No record: 2 min from 09:04:00.",
        "Hand raised asking 1% 0.1 Head up looking 99% 19.9",
        "Sun 12 Jan 2025, 09:00 45 min 10 50% 50%",
    )
    text = text_of(pages.get("/rooms/1/lesson"))
    assert [part for part in in_both if part not in text] == []
    assert "Hand-raising episodes 1 " in text and "Most hands 09:01:40 20 s 6" in text

    purge(store.engine, NINE + 40 * DAY, threading.Event())
    text = text_of(pages.get("/rooms/1/lesson"))
    assert [part for part in in_both if part not in text] == [] and "made from minutes" in text
    assert exporting.has_thinned(
        store.engine, exporting.rooms_named(store.engine, None, None), exporting.Selection()
    )


def test_a_download_by_second_says_when_retention_has_thinned_its_period(sqlite_store):
    sqlite_store.take(counts(0), now=NINE)
    sqlite_store.take(counts(60), now=NINE + 40 * DAY)
    purge(sqlite_store.engine, NINE + 40 * DAY, threading.Event())
    pages, url = sqlite_store.pages(), report_url(page="counts.csv")
    warning, rest = pages.get(url), pages.get(url + "&incomplete=yes")
    assert warning.status_code == 409 and "kept by the minute only" in text_of(warning)
    assert len(table_of(rest.text)) == 1 and "-incomplete.csv" in rest.headers["Content-Disposition"]
    assert len(table_of(pages.get(url + "&by=minute").text)) == 2
    assert pages.get(report_url(NINE + 60, page="counts.csv")).text == rest.text


@given(st.lists(st.sampled_from([None, 0, 2, 10]), min_size=1, max_size=40))
def test_the_chart_draws_over_the_seconds_that_may_be_shown_and_no_others(heads):
    seconds = [
        second_of(n, people, True, None, None, 0, people, 0, 0, 0)
        for n, people in enumerate(heads)
        if people is not None
    ]
    report = Report(Period(0, len(heads)), seconds, 1)
    drawn = {int(end) - 1: int(y) for y, end in re.findall(r"V(\d+)H(\d+)", Chart(report).lanes[0].path)}
    assert drawn == {n: people for n, people in enumerate(heads) if people in (0, 10)}
    for periods, kind in ((report.gaps, None), (report.withheld, 2)):
        assert [n for period in periods for n in range(*period)] == [
            n for n, p in enumerate(heads) if p == kind
        ]


def test_nothing_on_any_page_depends_on_what_a_small_group_did(tmp_path):
    def everything(name, **small):
        store = Store(f"sqlite:///{tmp_path}/{name}")
        store.take(*(counts(n, **(small if n % 7 == 0 or n >= 150 else {"asking": 3})) for n in range(200)))
        store.take(counts(200, at=int(time.time()), **small))
        pages, files = store.pages(), report_url(page="counts.csv")
        urls = (
            report_url(),
            report_url(end=NINE + 60),
            report_url(end=NINE + DAY),
            files,
            files + "&by=minute",
        )
        live = [text_of(pages.get(url)).partition("The last")[0] for url in ("/", "/rooms/1")]
        return [pages.get(url).text for url in urls] + live

    one = everything("one", people=1, asking=1)
    assert one == everything("four", people=4, looking=0, boring=4)
    assert "Withheld" in one[0] and "People under 5" in one[-1]
    assert [(row["people"], row["asking"], row["withheld"]) for row in table_of(one[3])[:2]] == [
        ("", "", "true"),
        ("30", "3", "false"),
    ]


def test_a_behaviour_that_is_not_published_throughout_is_not_shown_as_zero(sqlite_store):
    sqlite_store.take(*(counts(n, people=10, looking=6, boring=4) for n in range(30)))
    sqlite_store.take(
        *(counts(n, people=10, asking=None, looking=6, boring=None, unknown=4) for n in range(30, 60))
    )
    pages = sqlite_store.pages()
    text = text_of(pages.get(report_url()))
    assert (
        "Head resting" not in text and "Unknown 40% 4.0" in text and "Raised hands were not published" in text
    )
    (minute,) = table_of(pages.get("/rooms/1/counts.csv?by=minute").text)
    assert (minute["boring"], minute["bowing"], minute["unknown"]) == ("", "0.0", "4.0")


def test_phones_are_shown_out_of_those_judged_unless_those_are_few(store):
    now, pages = int(time.time()), store.pages()
    store.take(counts(0), counts(1, phone=1, phone_judged=4), counts(9, phone=2, phone_judged=1))
    assert "phone" not in text_of(pages.get(report_url())) and store.count("rejects") == 1
    store.take(
        *(
            counts(seq, at=at, phone=seq, phone_judged=10)
            for seq, at in ((2, NINE + 2), (3, NINE + 3), (4, now))
        )
    )
    assert "On a phone 2.5 of 10 judged" in text_of(pages.get(report_url()))
    assert "On a phone 4 of 10 judged" in text_of(pages.get("/rooms/1"))
    for by, expected in (("second", ["", "", "2", "3"]), ("minute", ["2.5"])):
        rows = table_of(pages.get(report_url(page="counts.csv") + f"&by={by}").text)
        assert [row["phone"] for row in rows] == expected
    assert store.rows("SELECT phone, phone_judged FROM counts WHERE seq = 1") == [(1, 4)]


def test_a_lesson_is_in_its_sites_time_even_as_the_clocks_go_back(sqlite_store):
    start = parse_time("2025-10-26T00:40Z", timezone.utc)
    sqlite_store.take(*a_record_a_minute(start, 40))
    pages = sqlite_store.pages(site=[Site("north", "Europe/Berlin")])
    link = re.search(r'href="(/rooms/1/lesson[^"]+)"', pages.get("/rooms/1").text)[1].replace("&amp;", "&")
    text = text_of(pages.get(link))
    assert "02:40 CEST to 02:20 CET · 40 min" in text and "02:50 02:00 02:10" in text
    assert "90 min" in text_of(pages.get("/rooms/1/lesson?from=2025-10-26T02:30&to=2025-10-26T03:00"))


@pytest.mark.parametrize(
    ("when", "synced", "said"),
    [
        ("1970-01-01T00:00:05Z", False, "not the real date"),
        ("1970-01-01T00:00:05Z", None, "not the real date"),
        ("0001-01-01T00:00:00Z", None, "not the real date"),
        ("9999-12-31T23:59:59Z", None, "not the real date"),
        ("2025-01-13T09:00:00Z", False, "the times may be wrong"),
    ],
)
def test_a_doubtful_time_is_kept_and_called_so(sqlite_store, when, synced, said):
    sqlite_store.take(counts(0, time=when, clock_synced=synced))
    for zone in ("Pacific/Kiritimati", "America/Adak"):
        pages = sqlite_store.pages(timezone=zone)
        assert said in text_of(pages.get("/rooms/1/lesson"))
        assert re.search("wrong clock|clock unchecked", pages.get("/rooms/1").text)
    assert [row["time"] for row in table_of(pages.get("/rooms/1/counts.csv").text)] == [when]


def test_a_period_that_makes_no_sense_gets_a_reason(sqlite_store):
    sqlite_store.take(counts(0, people=0))
    pages = sqlite_store.pages()
    for url, reason in {
        "/rooms/1/lesson": "no lesson yet",
        "/rooms/1/lesson?from=monday": "must be a time",
        report_url(end=NINE): "must be later",
        report_url(end=NINE + 9 * DAY): "a day at most",
        "/rooms/1/counts.csv?by=week": "a second or a minute",
        "/rooms/99999999999999999999": "Not Found",
    }.items():
        assert pages.get(url).status_code in (400, 404) and reason in pages.get(url).text
    assert "Time recorded 0%" in text_of(pages.get(report_url(NINE - 600, NINE)))


def test_export_pages_through_records_of_one_second_without_loss(store, monkeypatch):
    monkeypatch.setattr(exporting, "_PAGE_ROWS", 3)
    keys = [(at, boot, 4 * at + n) for at in range(3) for boot in "ab" for n in range(4)]
    store.take(*(counts(seq, at=NINE + at, boot=boot) for at, boot, seq in keys))
    rooms, selection = exporting.rooms_named(store.engine, "north", None), exporting.Selection(start=NINE + 1)
    rows = table_of("".join(exporting.export(store.engine, rooms, selection)))
    assert [(row["boot"], int(row["seq"])) for row in rows] == [key[1:] for key in keys[8:]]


def test_the_export_command_writes_every_record_and_no_formula(store):
    store.take(counts(0, people=2, boring=None, clock_synced=False, room='第一/a,"b"'))
    store.take(counts(1, room="=cmd|x/-1;@A1", boot=" +1\n=2"))
    run = Finished("export", "--database", store.url, LC_ALL="C", PYTHONIOENCODING="ascii")
    formulas, plain = table_of(run.stdout)
    assert (formulas["site"], formulas["room"], formulas["boot"]) == ("'=cmd|x", "'-1;'@A1", "' +1\n'=2")
    assert list(plain.values()) == [
        *("第一", 'a,"b"', "2025-01-13T09:00:00Z", "b00t", "0"),
        *("2", "0", "2", "0", "", "0", "0", "5", "", "", "false", "false"),
    ]
    described = [row["column"] for row in table_of(exporting.codebook()) if row["a_row_per"] == "second"]
    assert described == list(plain) and run.stderr.count("\n") == 1
    assert "add --withhold-small-groups" in run.stderr


def test_only_a_selection_with_few_people_or_few_judged_is_said_to_hold_small_groups(store):
    store.take(
        counts(0, people=0), counts(1, people=5), counts(2, people=4), counts(3, phone=1, phone_judged=4)
    )
    rooms = exporting.rooms_named(store.engine, None, None)
    seconds = [exporting.Selection(start=NINE + n, end=NINE + n + 1) for n in range(4)]
    assert [exporting.has_small_groups(store.engine, rooms, each) for each in seconds] == [
        False,
        False,
        True,
        True,
    ]


def test_a_date_with_an_offset_is_midnight_at_that_offset():
    texts = "2025-01-13+08:00", "2025-01-13-03:30", "2025-01-13Z", "2025-01-13"
    times = [stamp(parse_time(text, ZoneInfo("Europe/Berlin")))[8:16] for text in texts]
    assert times == ["12T16:00", "13T03:30", "13T00:00", "12T23:00"]


def test_export_makes_no_database_where_there_is_none(tmp_path):
    assert "no such database" in Finished("export", "--database", tmp_path / "typo.sqlite").complaint
    assert not list(tmp_path.iterdir())
