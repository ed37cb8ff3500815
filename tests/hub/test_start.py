"""What the hub checks as it starts."""

import pytest

from edge.errors import UserError
from edge.hub import service
from edge.hub.settings import Channel, Settings, Site, User
from tests.hub.support import counts


def test_a_machine_with_no_named_time_zone_is_told_to_set_one(monkeypatch, tmp_path):
    monkeypatch.setenv("TZ", "CET-1CEST")
    monkeypatch.setattr("tzlocal.unix._cache_tz", None)
    with pytest.raises(UserError, match='as in timezone = "Europe/Berlin"'):
        service.run_hub(None, str(tmp_path / "hub.sqlite"), ("127.0.0.1", 0), Settings())


def test_names_in_the_settings_that_fit_no_room_are_pointed_out(sqlite_store, caplog):
    settings = Settings(
        site=[Site("north", "UTC"), Site("nort", "UTC")],
        user=[User("maths", f"scrypt:1:1:1$salt${'0' * 128}", ["north/101", "north/1*"])],
        channel=[Channel("json://localhost", ["*", "north/*", "North/101"])],
    )
    service.warn_of_unknown_names(sqlite_store.engine, settings)
    assert not caplog.records

    sqlite_store.take(counts(0))
    service.warn_of_unknown_names(sqlite_store.engine, settings)
    assert [record.args[0] for record in caplog.records] == [
        "[[site]] 'nort'",
        "'north/1*' of user 'maths'",
        "'North/101' of channel 1",
    ]
