"""One room: live, a lesson's report, its alerts and its CSV."""

import itertools
from typing import Any

from flask import Blueprint, Response, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection, select, update

from edge.hub.reporting.alerts import VERDICTS, word
from edge.hub.reporting.chart import Chart
from edge.hub.reporting.clock import ALWAYS, local, parse_time
from edge.hub.reporting.export import CODEBOOK, Selection, export, has_thinned
from edge.hub.reporting.fleet import all_rooms, intake_summary, outlook
from edge.hub.reporting.lessons import Period, finest_in, lessons_before, minutes_in, seconds_in
from edge.hub.reporting.report import Report, Summary
from edge.hub.settings import covers
from edge.hub.storage.database import writing
from edge.hub.storage.periods import periods_of
from edge.hub.storage.tables import alerts, rooms

room_pages = Blueprint("room", __name__, url_prefix="/rooms/<int(max=2147483647):room_id>")

LIVE_S = 600
LONGEST_REPORT_S = 25 * 3600  # the day on which the clocks go back
_LESSONS_A_PAGE, _COMPARED, _ALERTS_SHOWN = 10, 5, 20


@room_pages.before_request
def find_room() -> None:
    with g.engine.connect() as connection:
        found = all_rooms(connection, (request.view_args or {})["room_id"])
    if not found or not covers(g.rooms, found[0].site, found[0].name):
        abort(404, "There is no such room, or it is not one of yours.")
    g.room, g.zone = found[0], g.settings.zone_of(found[0].site)


@room_pages.get("")
def live(room_id: int) -> ResponseReturnValue:
    view = outlook(g.room, g.now)
    end = g.now if view.people is None else g.room.time + 1
    period = Period(end - LIVE_S, end)
    open_first = alerts.c.verdict.is_not(None), alerts.c.id.desc()
    with g.engine.connect() as connection:
        report = Report(period, seconds_in(connection, room_id, period), 1)
        its_alerts = (
            select(alerts).where(alerts.c.room_id == room_id).order_by(*open_first).limit(_ALERTS_SHOWN)
        )
        return _render(
            "room.html",
            report,
            view=view,
            latest=report.slices[-1] if report.slices and view.people is not None else None,
            alerts=[(row, word(row, g.zone, row.arrived_at)) for row in connection.execute(its_alerts)],
            lessons=_lessons(connection, _time("before", ALWAYS), _LESSONS_A_PAGE),
            page_size=_LESSONS_A_PAGE,
            health=connection.scalar(select(rooms.c.health).where(rooms.c.id == room_id)) or {},
            intake=intake_summary(connection, g.now),
            keep=periods_of(connection),
        )


@room_pages.get("/lesson")
def lesson(room_id: int) -> ResponseReturnValue:
    """With no period, the latest lesson."""
    with g.engine.connect() as connection:
        if "from" in request.args or "to" in request.args:
            period = _period()
        elif latest := next(lessons_before(connection, room_id, ALWAYS, g.zone), None):
            period = latest
        else:
            abort(404, "This room has had no lesson yet.")
        if period.seconds > LONGEST_REPORT_S:
            abort(400, "A report covers a day at most. The CSV export has no such limit.")
        slices, slice_s = finest_in(connection, room_id, period)
        if period.start < g.now < period.end:  # what has not happened yet is no gap
            period = Period(period.start, max(g.now - 1, slices[-1].time + slice_s if slices else g.now))
        earlier = _lessons(connection, period.start, _COMPARED)
    return _render("lesson.html", Report(period, slices, slice_s), earlier=earlier)


@room_pages.get("/counts.csv")
def counts_file(room_id: int) -> ResponseReturnValue:
    by = request.args.get("by", "second")
    if by not in CODEBOOK:
        abort(400, "A row is for a second or a minute.")
    selection = Selection(by, *_period(), withhold=True)
    is_incomplete = by == "second" and has_thinned(g.engine, [g.room], selection)
    if is_incomplete and "incomplete" not in request.args:  # a CSV has no place for a warning
        return render_template("thinned.html", room=g.room), 409
    name = f"room-{room_id}-by-{by}{'-incomplete' if is_incomplete else ''}.csv"
    text = itertools.chain("\ufeff", export(g.engine, [g.room], selection))  # Excel needs the mark
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(text, mimetype="text/csv", headers=headers)


@room_pages.post("/alerts/<int(max=2147483647):alert_id>")
def judge(room_id: int, alert_id: int) -> ResponseReturnValue:
    """The first verdict stands."""
    if request.form.get("verdict") not in VERDICTS:
        abort(400, "An alert is either acknowledged or dismissed.")
    this = update(alerts).where(
        alerts.c.id == alert_id, alerts.c.room_id == room_id, alerts.c.verdict.is_(None)
    )
    with writing(g.engine) as connection:
        connection.execute(this.values(verdict=request.form["verdict"], judged_by=g.user, judged_at=g.now))
    return redirect(url_for(".live", room_id=room_id), 303)


def _lessons(connection: Connection, before: int, most: int) -> list[Summary]:
    periods = itertools.islice(lessons_before(connection, g.room.id, before, g.zone), most)
    return [Summary(period, minutes_in(connection, g.room.id, period)) for period in periods]


def _time(name: str, default: int) -> int:
    try:
        return parse_time(request.args[name], g.zone) if request.args.get(name) else default
    except ValueError:
        abort(400, f"\u201c{name}\u201d must be a time such as 2027-01-11T09:00.")


def _period() -> Period:
    """In whole minutes."""
    start, end = _time("from", -ALWAYS), _time("to", ALWAYS)
    if end <= start:
        abort(400, "The end must be later than the start.")
    return Period(start - start % 60, end + -end % 60)


def _render(template: str, report: Report, **more: Any) -> str:
    offset = local(report.period.start, g.zone).utcoffset()
    chart = Chart(report, int(offset.total_seconds()) if offset else 0)
    return render_template(template, room=g.room, zone=g.zone, report=report, chart=chart, **more)
