"""`classroom-edge watch`"""

import argparse
import json
import sys
from contextlib import closing

from edge.commands.board import Board
from edge.config import Config, Mqtt
from edge.publishing.broker import Broker
from edge.publishing.subscriber import Subscriber
from edge.publishing.topics import check_level
from edge.schema import read_toml


def main(arguments: argparse.Namespace) -> int:
    mqtt = Mqtt(arguments.broker, arguments.username, arguments.password_file, arguments.ca_file)
    site, room = arguments.site, arguments.room
    if arguments.config:
        config = read_toml(arguments.config, Config)
        mqtt, site, room = config.mqtt, site or config.room.site, room or config.room.id
    for option, name in (("--site", site), ("--room", room)):
        if name is not None:
            check_level(option, name)

    with closing(Subscriber(Broker(mqtt), site, room)) as subscriber:
        if sys.stdout.isatty():
            with Board(lambda: subscriber.is_subscribed) as board:
                for message in subscriber:
                    board.show(message)
        else:
            for message in subscriber:
                line = {**message.payload, "site": message.site, "room": message.room, "topic": message.kind}
                print(json.dumps(line), flush=True)
    return 0
