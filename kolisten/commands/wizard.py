"""`kolisten wizard`"""

import os
import signal
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def wizard(
    folder: Annotated[Path, typer.Argument(help="The study's folder, new or existing.")] = Path("study"),
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: any free one.", show_default=False)] = 0,
) -> None:
    """Make a study, try it and get a link for listeners, all in your browser."""
    from kolisten.wizard.app import run_wizard

    # Either signal must unwind the wizard, so that a test that it started sends its last votes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        run_wizard(folder, port, _announce)


def _announce(address: str) -> None:
    print(f"The wizard is at {address} until you press Ctrl+C.", flush=True)
    # Without a desktop, the "browser" would be a text one that takes over this terminal.
    if sys.stdout.isatty() and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
