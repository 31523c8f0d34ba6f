"""Headless Chromium with real keys, taps and history, driven over its debugging pipe."""

import base64
import json
import os
import select
import subprocess

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)
PATIENCE = 120  # seconds
PHONE = {"width": 390, "height": 664, "mobile": True}  # what the bars of a browser leave of 390x844
DESKTOP = {"width": 1280, "height": 800, "mobile": False}
KEY_CODES = {"Tab": 9, "Enter": 13, "ArrowDown": 40}


class Browser:
    def __init__(self, chromium, folder):
        flags = [*FLAGS.split(), f"--user-data-dir={folder}", "--host-resolver-rules=MAP * ~NOTFOUND"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", chromium, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.count = 0
        self.errors = []
        self.session = {}
        self.is_touched = False
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        self.call("Page.enable")
        self.call("Runtime.enable")

    def close(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)
        self.process.stdout.close()

    def wait_for(self, field, value):
        while True:
            while b"\0" not in self.unread:
                assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium does not answer"
                chunk = self.process.stdout.read(1 << 16)
                assert chunk, "Chromium has ended"
                self.unread += chunk
            text, self.unread = self.unread.split(b"\0", 1)
            message = json.loads(text)
            if message.get("method") == "Runtime.exceptionThrown":
                self.errors.append(message["params"])
            if message.get(field) == value:
                return message

    def send(self, method, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")

    def call(self, method, **params):
        self.send(method, **params)
        reply = self.wait_for("id", self.count)
        assert "error" not in reply and not self.errors, (reply, self.errors)
        return reply["result"]

    def run(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def open(self, path, fragment, screen):
        self.call("Emulation.setDeviceMetricsOverride", **screen, deviceScaleFactor=1)
        self.call("Emulation.setTouchEmulationEnabled", enabled=screen["mobile"])
        self.is_touched = screen["mobile"]
        # Without a new query, an address that differs only after its "#" would not load the page afresh.
        self.send("Page.navigate", url=f"{path.as_uri()}?{self.count}#{fragment}")
        self.wait_for("method", "Page.loadEventFired")

    def reload(self):
        self.send("Page.reload")
        self.wait_for("method", "Page.loadEventFired")

    def back(self):
        self.run("new Promise((done) => { onpopstate = () => setTimeout(done, 50); history.back(); })")

    def press(self, *keys):
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def each(self, selector, expression):
        """Return the value of an expression in `e`, for each element that matches."""
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => {expression})")

    def text(self, selector):
        return "\n".join(self.each(selector, "e.innerText"))

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def click(self, selector, across=0.5):
        """Scroll to an element, and click or tap whatever is on top there."""
        self.each(selector, "e.scrollIntoView({block: 'nearest'})")
        self.run("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        box = self.box(selector)
        at = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        self.run("void (clicked = new Promise((done) => { onclick = done; setTimeout(done, 10000); }))")
        if self.is_touched:
            self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[at])
            self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        else:
            for kind in ("mousePressed", "mouseReleased"):
                self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)
        assert self.run("clicked.then(Boolean)"), f"no click reached {selector}"

    def choose(self, selector, value):
        self.each(selector, f"(e.value = {json.dumps(value)}, e.dispatchEvent(new Event('change')))")

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
