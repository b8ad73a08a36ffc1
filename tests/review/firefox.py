"""Drives Debian's Firefox through Marionette, its own remote control. Playwright needs a build of its own."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

PATIENCE_SECONDS = 120
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
# With no names resolved and no proxy, it can reach nothing but the addresses that a test gives it.
PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
}


class Refused(Exception):
    """As when a page reloads under a script."""


def eventually(ask):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(Refused):
            if answer := ask():
                return answer
        time.sleep(0.2)
    return ask()


class Firefox:
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()
        self.send("NewSession")
        self.send("SetWindowRect", width=1366, height=740)

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        if error:
            raise Refused(error["message"])
        return result.get("value")

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self._stream.read(int(length)))

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}")

    def expect(self, selector, text):
        def read():
            return self.evaluate(f"document.querySelector({json.dumps(selector)})?.textContent") or ""

        assert eventually(lambda: text in read()), read()

    def press(self, key):
        assert eventually(lambda: self.evaluate("document.readyState") == "complete")
        keys = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def click(self, selector):
        self.send("ElementClick", id=self.send("FindElement", using="css selector", value=selector)[ELEMENT])


@contextmanager
def launch(executable, profile):
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [executable, "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            told = profile / "MarionetteActivePort"
            port = eventually(lambda: told.exists() and told.read_text())
            assert port, "Firefox did not start"
            with socket.create_connection(("127.0.0.1", int(port)), PATIENCE_SECONDS) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
