"""Bounds a selection of files before it arrives.

Streamlit holds every file of a selection in memory before the page sees any of them.
"""

import re
from collections import Counter
from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from manifold_core.data import limits as file_limits
from manifold_core.data.files import File
from manifold_core.errors import DataError
from manifold_core.ui.server import limits

_PATH = re.compile(r"/_stcore/upload_file/([^/]+)/[^/]+$")
_REFUSAL_TYPE = "application/x-manifold-lab-refusal"
# A request is longer than its file by the form that wraps it.
_FORM_BYTES = 10_000


class BoundedUploads:
    """Discards a file for which there is no room, and passes on a sentence in its place.

    Streamlit's uploader would show an error status only as a number, and would still hand the
    rest of the selection to the page.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._arriving: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = _PATH.search(scope["path"]) if scope.get("method") == "PUT" else None
        if upload is None:
            return await self.app(scope, receive, send)
        session = upload[1]
        size = int(Headers(scope=scope).get("content-length", file_limits.MAX_BYTES))
        try:
            _check_selection(_waiting_bytes(session) + self._arriving[session] + size)
            limits.require_room(size, self._arriving.total())
        except DataError as error:
            return await self._replace(str(error), scope, receive, send)
        self._arriving[session] += size
        try:
            return await self.app(scope, receive, send)
        finally:
            self._arriving -= Counter({session: size})

    async def _replace(self, sentence: str, scope: Scope, receive: Receive, send: Send) -> None:
        form = (
            '--form\r\nContent-Disposition: form-data; name="file"; filename="refused"\r\n'
            f"Content-Type: {_REFUSAL_TYPE}\r\n\r\n{sentence}\r\n--form--\r\n"
        ).encode()
        headers = MutableHeaders(scope=scope)
        headers["content-type"] = "multipart/form-data; boundary=form"
        headers["content-length"] = str(len(form))

        async def discard_the_file() -> Message:
            while (await receive()).get("more_body"):
                pass
            return {"type": "http.request", "body": form}

        await self.app(scope, discard_the_file, send)


def _waiting_bytes(session: str) -> int:
    """The size of the files that have arrived, and that the page has not taken yet."""
    storage = Runtime.instance().uploaded_file_mgr.file_storage  # type: ignore[attr-defined]
    return sum(len(file.data) for file in [*storage.get(session, {}).values()])


def _check_selection(size: int) -> None:
    if size > file_limits.MAX_BYTES + _FORM_BYTES:
        raise DataError(
            f"Files that are chosen together may hold {file_limits.MAX_BYTES / 1e6:,g} MB in all. "
            "None of these was opened."
        )


def take(files: Sequence[UploadedFile]) -> list[File]:
    """The names and contents of an uploader's files, of which Streamlit then keeps no copy.

    Raises a `DataError` if any file of the selection was refused on its way.
    """
    refusal = next((file for file in files if file.type == _REFUSAL_TYPE), None)
    if run := get_script_run_ctx():
        for file in files:
            run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)  # type: ignore[attr-defined]
        if refusal:
            # Files that an abandoned selection left behind must not count against the next one.
            run.uploaded_file_mgr.remove_session_files(run.session_id)
    if refusal:
        raise DataError(refusal.read(500).decode(errors="replace"))
    return [(file.name, file.getvalue()) for file in files]
