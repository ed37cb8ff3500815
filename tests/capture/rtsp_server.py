"""An RTSP camera on loopback, from GStreamer's own server library: rtsp_server.py PORT."""

import sys

import gi

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "videotestsrc is-live=true ! video/x-raw,format=I420,width=320 ! jpegenc ! rtpjpegpay name=pay0"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
server.get_mount_points().add_factory("/room", factory)
server.attach(None)
GLib.MainLoop().run()
