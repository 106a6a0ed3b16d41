"""A visitor without a browser: a real Streamlit connection that drags sliders."""

import asyncio
import json
import re
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from driving import Server, Visitor, chromium

__all__ = ["Connection", "Server", "Visitor", "chromium"]

_POINTER_SECONDS = 1 / 60


class Connection:
    def __init__(self, socket: ClientConnection, page: str, query: str) -> None:
        self.socket, self.page, self.query = socket, page, query
        self.script = ""
        self.sliders: dict[str, tuple[str, dict[str, Any]]] = {}
        """By label, each live slider's identity and data."""
        self.offer: dict[str, Any] = {}
        """Where to ask for frames, and the settings in force."""
        self.dragged: dict[str, Any] = {}
        self.catching_up: asyncio.Task[float] | None = None
        self.frames = 0
        self._told = self._answered = 0
        self._known: set[tuple[str, str]] = set()
        self._http: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self.buttons: dict[str, str] = {}
        """The last answer's buttons that can be pressed."""
        self.held: dict[str, ForwardMsg] = {}
        self.errors: list[str] = []
        self.progress: list[str] = []
        self.received = 0

    @classmethod
    async def open(cls, server: Server, page: str, query: str = "") -> "Connection":
        address = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        socket = await connect(
            address, subprotocols=["streamlit"], max_size=None, proxy=None, ping_interval=None
        )
        return cls(socket, page, query)

    def slider(self, label: str) -> tuple[str, list[Any]]:
        identity, data = self._slider(label)
        return identity, data["values"]

    def _slider(self, label: str) -> tuple[str, dict[str, Any]]:
        return next(found for name, found in self.sliders.items() if name.startswith(label))

    async def drag(self, label: str, value: float, seconds: float) -> float:
        """Drag to `value` in so many seconds and let go, as slider.js and frames.js do.

        Returns the seconds from then until the pictures are at that value. The rest of the page
        follows in `catching_up`. One frame is asked for at a time, and only the latest waits.
        """
        data = self._slider(label)[1]
        setting, values = data["setting"], data["values"]
        self.dragged = self.dragged or self.offer["settings"]
        start, end = map(values.index, (self.dragged[setting], value))
        earlier, let_go = self.catching_up, perf_counter() + seconds

        async def tell_the_page() -> float:
            await asyncio.sleep(seconds)
            if earlier:
                earlier.cancel()
                await asyncio.wait([earlier])
            return await self.move(label, value)

        self.catching_up = asyncio.create_task(tell_the_page())
        while (left := let_go - perf_counter()) > 0:
            place = round(end + (start - end) * left / seconds)
            if values[place] != self.dragged[setting]:
                self.dragged[setting] = values[place]
                await self._frame(self.offer["url"], json.dumps(self.dragged), "?passing")
            await asyncio.sleep(_POINTER_SECONDS)
        self.dragged[setting] = value
        await self._frame(self.offer["url"], json.dumps(self.dragged))
        return perf_counter() - let_go

    async def _frame(self, url: str, body: str, query: str = "") -> None:
        """A plain client, since this process shares the cores with the server that it times."""
        if (url, body) in self._known:
            return
        if self._http is None or self._http[0].at_eof():
            self._http = await asyncio.open_connection(*self.socket.remote_address)
        reader, writer = self._http
        headers = f"Host: localhost\r\nAccept-Encoding: gzip\r\nContent-Length: {len(body)}"
        writer.write(f"POST /{url}{query} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode())
        try:
            head = (await reader.readuntil(b"\r\n\r\n")).decode()
        except (asyncio.IncompleteReadError, ConnectionError):
            # The server had just closed the idle connection. A browser asks again too.
            self._http = None
            await self._frame(url, body, query)
            return
        if head.startswith("HTTP/1.1 204"):
            return
        await reader.readexactly(int(re.findall(r"content-length: (\d+)", head)[0]))
        if not head.startswith("HTTP/1.1 200"):
            self.errors.append(head.splitlines()[0])
        self.frames += 1
        self._known.add((url, body))

    async def move(self, label: str, value: float) -> float:
        """Set a slider; the seconds until the answer ends."""
        identity, values = self.slider(label)
        assert value in values
        self._told += 1
        event = [{"event": "move", "value": {"value": value, "serial": self._told}}]
        trigger = _make_trigger_id(identity, "events")
        return await self.rerun(WidgetState(id=trigger, json_trigger_value=json.dumps(event)))

    async def press(self, label: str) -> float:
        return await self.rerun(WidgetState(id=self.buttons[label], trigger_value=True))

    async def ask(self, *changes: WidgetState) -> None:
        message = BackMsg()
        rerun = message.rerun_script
        rerun.page_name, rerun.query_string = self.page, self.query
        rerun.page_script_hash = self.script
        rerun.widget_states.widgets.extend(changes)
        rerun.cached_message_hashes.extend(self.held)
        await self.socket.send(message.SerializeToString())

    async def rerun(self, *changes: WidgetState) -> float:
        start, self.received, self.buttons = perf_counter(), 0, {}
        self._seen: set[str] = set()
        await self.ask(*changes)
        async for raw in self.socket:
            assert isinstance(raw, bytes)
            self.received += len(raw)
            message = ForwardMsg.FromString(raw)
            ended = message.HasField("script_finished") and not message.script_finished
            if ended and self._answered == self._told:
                self.sliders = {k: v for k, v in self.sliders.items() if k in self._seen}
                return perf_counter() - start
            self._read(self.held.get(message.ref_hash, message))
        raise ConnectionError("The server closed the connection.")

    def _read(self, message: ForwardMsg) -> None:
        element = message.delta.new_element
        is_slider = element.bidi_component.json.startswith('{"kind": "slider"')
        is_offer = element.bidi_component.json.startswith('{"kind": "frames"')
        if message.metadata.cacheable:
            self.held[message.hash] = message if is_slider or is_offer else ForwardMsg()
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        elif message.HasField("navigation"):
            self.script = message.navigation.page_script_hash
        elif is_slider:
            data = json.loads(element.bidi_component.json)
            # Where each panel has its own, the first panel's is moved.
            if data["label"] not in self._seen:
                self._seen.add(data["label"])
                self.sliders[data["label"]] = element.bidi_component.id, data
        elif element.bidi_component.json.startswith('{"kind": "answer"'):
            self._answered = json.loads(element.bidi_component.json)["serial"] or 0
        elif is_offer:
            self.offer = json.loads(element.bidi_component.json)
        elif element.HasField("button") and not element.button.disabled:
            self.buttons[element.button.label] = element.button.id
        elif element.HasField("progress"):
            self.progress.append(element.progress.text)
        elif element.HasField("exception") or element.alert.format == element.alert.ERROR:
            self.errors.append(element.exception.message or element.alert.body)
        elif '"message": "' in element.bidi_component.json:
            panels = json.loads(element.bidi_component.json).get("panels", [])
            self.errors += [panel["message"] for panel in panels if "message" in panel]
