import ssl
import subprocess
import urllib.request

import pytest
from werkzeug.security import generate_password_hash

from edge.errors import UserError
from edge.hub.settings import Settings, User
from edge.hub.web.server import check_exposure, pages_in_a_thread
from edge.schema import read_toml
from tests.hub.support import NINE, counts, event, text_of
from tests.support import COMMAND

PASSWORD = "correct horse"
HASH = generate_password_hash(PASSWORD, "scrypt:1024:8:1")
TEACHER = User("Teacher", HASH, ["north/101", "east/*"])
DISMISS = {"verdict": "dismissed"}


@pytest.fixture
def school(sqlite_store):
    for room in ("north/101", "north/1011", "east/7"):
        sqlite_store.take(counts(0, room=room), event(0, NINE, room=room))
    return sqlite_store


def log_in(pages, name="teacher ", password=PASSWORD, then="/"):
    return pages.post("/login", query_string={"then": then}, data={"name": name, "password": password})


def test_without_users_only_localhost_is_answered(school):
    pages = school.pages()
    for host in ("localhost:8080", "127.0.0.1", "[::1]:80"):
        assert pages.get("/", headers={"Host": host}).status_code == 200
    names = "rebound.example", "localhost.rebound.example", "127.0.0.1.rebound.example:80"
    for headers in (*({"Host": name} for name in names), {"X-Forwarded-For": "192.0.2.1"}):
        assert pages.get("/rooms/1/counts.csv", headers=headers).status_code == 403


def test_another_site_cannot_post(school):
    pages = school.pages()
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert pages.post("/rooms/1/alerts/1", data=DISMISS, headers=headers).status_code == 403
    assert school.rows("SELECT count(verdict) FROM alerts") == [(0,)]
    pages.post("/rooms/1/alerts/1", data=DISMISS, headers={"Origin": "http://localhost"})
    assert school.rows("SELECT count(verdict) FROM alerts") == [(1,)]


def test_with_users_every_page_needs_a_login(school):
    pages = school.pages(user=[TEACHER])
    for rule in pages.application.url_map.iter_rules():
        if rule.endpoint not in ("static", "access.login", "pages.ready"):
            url = rule.build({"room_id": 1, "alert_id": 1}, append_unknown=False)[1]
            assert pages.open(url, method="GET" if "GET" in rule.methods else "POST").location.startswith(
                "/login"
            )


def test_a_teacher_sees_and_judges_only_their_rooms(school):
    pages = school.pages(user=[TEACHER])
    assert log_in(pages, then="/rooms/1?").location.startswith("/rooms/1")
    fleet = text_of(pages.get("/"))
    assert "2 all" in fleet and "east 7" in fleet and "1011" not in fleet
    for page in ("", "/lesson", "/counts.csv"):
        assert [pages.get(f"/rooms/{n}{page}").status_code for n in (1, 2, 3, 4)] == [200, 404, 200, 404]
    assert pages.get("/set-aside").status_code == 403
    for url in ("/rooms/2/alerts/2", "/rooms/1/alerts/2", "/rooms/1/alerts/1"):
        pages.post(url, data=DISMISS)
    assert school.rows("SELECT id, judged_by FROM alerts WHERE verdict IS NOT NULL") == [(1, "Teacher")]


def test_a_login_holds_at_another_hub_until_the_password_changes_or_it_is_ended(school):
    first = school.pages(user=[TEACHER])
    assert [log_in(first, then=away).location for away in ("//other.example", "/\\other.example")] == [
        "/",
        "/",
    ]
    changed = User("Teacher", generate_password_hash("another one", "scrypt:1024:8:1"), ["*"])
    for user, code in ((TEACHER, 200), (changed, 302)):
        other = school.pages(user=[user])
        other.set_cookie("classroom-edge", first.get_cookie("classroom-edge").value)
        assert other.get("/").status_code == code
    first.post("/logout")
    assert first.get("/").status_code == 302


def test_guessing_is_slowed(school):
    pages = school.pages(user=[User("guessed", HASH, ["*"])])
    assert log_in(pages, "nobody").status_code == 401
    codes = [log_in(pages, "guessed", password).status_code for password in (*"12345", PASSWORD)]
    assert codes == [401] * 5 + [429]


def test_any_other_address_needs_users_and_https():
    for settings, lack in ((Settings(), "needs a login"), (Settings(user=[TEACHER]), "in clear")):
        for host in ("0.0.0.0", "::", "192.0.2.1"):
            with pytest.raises(UserError, match=lack):
                check_exposure((host, 80), settings)
    check_exposure(("0.0.0.0", 80), Settings(user=[TEACHER], url="https://hub.example"))


def test_the_pages_are_served_over_tls_with_a_hash_from_the_command(school, tmp_path):
    new = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub -keyout k.pem -out c.pem"
    )
    command = ["openssl", *new.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    made = subprocess.check_output([*COMMAND, "hub", "--hash-password"], input=PASSWORD + "\n", text=True)
    (tmp_path / "hub.toml").write_text(
        'certificate_file = "c.pem"\nkey_file = "k.pem"\n'
        f'[[user]]\nname = "t"\npassword_hash = "{made.strip()}"\nrooms = ["*"]\n'
    )
    tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=tmp_path / "c.pem"))
    jar = urllib.request.HTTPCookieProcessor()
    browser = urllib.request.build_opener(tls, jar, urllib.request.ProxyHandler({}))
    settings = read_toml(tmp_path / "hub.toml", Settings)
    with pages_in_a_thread(school.engine, ("127.0.0.1", 0), settings) as url:
        assert b"1011" in browser.open(url + "login", b"name=t&password=correct+horse").read()
        taken = "127.0.0.1", int(url.split(":")[2].strip("/"))
        with (
            pytest.raises(UserError, match="port is in use"),
            pages_in_a_thread(school.engine, taken, settings),
        ):
            pass
    assert [cookie.secure for cookie in jar.cookiejar] == [True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('timezone = "Berlin"', "must be a name such as"),
        ('timezone = "EST"', "no summer time.*America/New_York"),
        ('[[site]]\nname = "north"\ntimezone = "GMT"', "no summer time.*Europe/London"),
        ('[[site]]\nname = "north"\ntimezone = "../etc"', "must be a name such as"),
        ('[[user]]\nname = "t"\npassword_hash = "secret"\nrooms = ["*"]', "--hash-password"),
        ('[[channel]]\nurl = "json://localhost"\nrooms = ["101"]', "SITE/ROOM"),
        ("[keep]\nseconds_days = 500\nminutes_days = 400", "cannot be more than"),
        ('url = "hub.example"', "url must be like"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    (tmp_path / "hub.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_toml(tmp_path / "hub.toml", Settings)
