"""The HTML page, clicked and typed through in Chromium."""
import json
import os
import re
import subprocess

import pytest
from support.program import run
from support.servers import eventually, make_server


class Page:
    """Drives Chromium over its DevTools pipe."""

    def __init__(self, browser):
        self.browser, self.session, self.count, self.events, self.pending = browser, None, 0, [], b""
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")

    def call(self, method, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters,
                   **({"sessionId": self.session} if self.session else {})}
        os.write(self.browser.stdin.fileno(), json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.pending:
                chunk = os.read(self.browser.stdout.fileno(), 1 << 16)
                assert chunk, "Chromium ended"
                self.pending += chunk
            text, self.pending = self.pending.split(b"\0", 1)
            if (answer := json.loads(text)).get("id") == self.count:
                return answer["result"]
            self.events.append(answer)

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def click(self, label):
        x, y = self.value(f"""(() => {{
            const node = [...document.querySelectorAll("svg text")].find(text => text.textContent === "{label}");
            node.scrollIntoView({{block: "center"}});
            const box = node.getBoundingClientRect();
            return [box.x + 2, box.y + box.height / 2]; }})()""")
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key,
                          windowsVirtualKeyCode={"Tab": 9, "Enter": 13, "Escape": 27}[key])

    def lit(self):
        return self.value('[...document.querySelectorAll(".box.lit .strong")].map(text => text.textContent)')

    def answer(self):
        return self.value('document.getElementById("answer").textContent')


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    home = tmp_path_factory.mktemp("page")
    run("export", "html", "--from", make_server(home / "root", gpus=16, acs="one"), "-o", home / "page.html")
    with subprocess.Popen(["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 >/dev/null 2>&1', "-", "--headless",
                           "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe", "--window-size=1400,900",
                           "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                           f"--user-data-dir={home}/profile"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
        try:
            page = Page(browser)
            page.call("Page.navigate", url=(home / "page.html").as_uri())
            eventually(page.answer)
            yield page
        finally:
            browser.terminate()


def test_it_works_by_keyboard(page):
    page.press("Tab", "Enter", "Tab", "Enter")
    assert "GPU0 and GPU1: redirected" in page.answer()
    page.press("Escape")
    assert page.lit() == []


@pytest.mark.parametrize("first, second, way, lit", [
    ("GPU2", "GPU3", "direct", ["switch", "GPU2", "GPU3"]),
    ("NIC0", "GPU1", "direct", ["switch", "GPU1", "NIC0"]),
    ("GPU0", "GPU1", "redirected", ["CPU node 0", "switch", "GPU0", "GPU1"]),
    ("GPU15", "GPU2", "root-complex", ["CPU node 0", "switch", "GPU2", "CPU node 1", "switch", "GPU15"]),
])
def test_choosing_two_devices_lights_their_real_path(page, first, second, way, lit):
    page.click(first)
    page.click(second)
    assert page.lit() == lit and f": {way}," in page.answer()


def test_the_findings_and_the_fix_stand_beside_it(page):
    text = page.value('document.querySelector("aside").innerText')
    assert "warning: acs-redirect" in text and "setpci -s 0000:02:00.0" in text


@pytest.mark.parametrize("scheme, light_ink", [("light", False), ("dark", True)])
def test_it_follows_the_colour_scheme(page, scheme, light_ink):
    page.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
    ink, paper = (int(re.search(r"\d+", page.value(f'getComputedStyle(document.querySelector("{part}")).fill'))[0])
                  for part in ("svg .strong", ".paper"))
    assert abs(ink - paper) > 180 and (ink > paper) == light_ink


def test_it_asks_for_nothing_and_raises_no_error(page):
    page.value("0")
    methods = [event.get("method") for event in page.events]
    assert methods.count("Network.requestWillBeSent") == 1
    assert not {"Runtime.exceptionThrown", "Log.entryAdded"} & set(methods)
