"""`wideberth edit` in Chromium."""

import http.client
import os
import re
import subprocess
from urllib.parse import urlsplit

import pytest
import yaml
from playwright.sync_api import expect

SAVED = "samples/warehouse-site.yaml"
expect.set_options(timeout=60_000)


@pytest.fixture
def serve(cli):
    servers = []

    def start(path):
        command = [os.environ["WIDEBERTH"], "edit", path, "--no-browser"]
        servers.append(subprocess.Popen(command, cwd=cli.folder, stdout=subprocess.PIPE, text=True))
        servers[-1].stdout.readline()
        return servers[-1].stdout.readline().strip()

    yield start
    for server in servers:
        server.terminate()
        server.wait()


class Page:
    """It finds a point of the map by the coordinates that the page shows, as a user does."""

    def __init__(self, browser, url):
        self.page, self.faults = browser.new_page(viewport={"width": 1400, "height": 860}), []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda request: request.url.startswith(url[:22]) or self.faults.append(request.url))
        self.page.goto(url)
        self.press("Start")
        (x0, y0), (x1, _) = self.under(200, 300), self.under(900, 300)
        scale = 700 / (x1 - x0)
        self.pixel = lambda x, y: (200 + (x - x0) * scale, 300 - (y - y0) * scale)

    def under(self, x, y):
        cursor = self.page.locator("#cursor")
        before = cursor.inner_text()
        self.page.mouse.move(x, y)
        expect(cursor).not_to_have_text(before)
        return [float(number) for number in re.findall(r"-?[\d.]+", cursor.inner_text())]

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end), steps=3)
        self.page.mouse.up()

    def click(self, *at):
        self.page.mouse.click(*self.pixel(*at))

    def type(self, label, text):
        self.page.evaluate("new Promise(requestAnimationFrame)")
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")

    def shows(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text)


def test_a_site_is_made_on_a_bare_map_saved_and_opened_again(cli, serve, browser):
    editor = Page(browser, serve("samples/warehouse.yaml"))
    editor.type("Radius (m)", "0,3")
    editor.press("Place")
    editor.click(2, 2)
    editor.type("Name", "<b>dock</b>")
    editor.drag((21, 12), (21, 14))
    editor.type("Name", "office")
    editor.type("Straight approach (m)", "1")

    # Both doors of the offices lead inwards.
    editor.press("One way")
    editor.drag((15.8, 12.6), (18.4, 14.2))
    editor.press("One way")
    for corner in [(23, 7), (23, 9.5), (21.2, 9.5), (21.2, 7), (23, 7)]:
        editor.click(*corner)
    editor.shows("#problems", "can be entered but not left")
    editor.shows("#problems", "`office` can be reached, but has no way back to `<b>dock</b>`")
    editor.press("Turn the arrows round")
    editor.shows("#problems-title", "Problems (0)")
    editor.press("Undo")
    editor.shows("#problems", "can be entered but not left")
    editor.press("Redo")

    editor.press("Route")
    editor.drag((2, 2), (17.1, 10))
    editor.shows("#result", "No route: the goal")
    editor.drag((17.1, 10), (21, 12))
    editor.shows("#result", "to spare")
    editor.press("Keep as a test")
    editor.type("Longest (m)", "5")
    editor.shows("#problems", "over max_length 5")
    editor.type("Longest (m)", "40")
    editor.shows("#problems-title", "Problems (0)")

    questions = []
    editor.page.on("dialog", lambda question: (questions.append(question.type), question.dismiss()))
    editor.page.evaluate("location.reload()")
    editor.shows("#saved", "Unsaved changes")
    assert questions == ["beforeunload"]
    editor.press("Save")
    editor.shows("#saved", "Saved")
    site = yaml.safe_load((cli.folder / SAVED).read_text())
    assert (site["map"], site["robot"], len(site["zones"])) == ("warehouse.yaml", {"radius": 0.3}, 2)
    assert site["places"]["office"] == {"at": pytest.approx([21, 12, 1.5708], abs=0.05), "approach": 1}
    assert "3 passed, 0 failed" in cli("test", SAVED).stdout

    again = Page(browser, serve(SAVED))
    again.shows("#places", "<b>dock</b>")
    again.shows("#tests-title", "Tests (2)")
    again.click(2, 2)
    again.press("Delete")
    with (cli.folder / SAVED).open("a") as file:
        file.write("# A colleague's note.\n")
    again.press("Save")
    again.shows("#failure", "In the case `<b>dock</b> to office`, there is no place `<b>dock</b>`")
    again.press("Close")
    again.press("Undo")
    again.press("Save")
    again.shows("#failure", "has changed on disk")
    assert (cli.folder / SAVED).read_text().endswith("note.\n") and not editor.faults + again.faults


def test_coverage_and_lanes_are_shown_until_the_site_changes(serve, browser):
    page = Page(browser, serve("samples/site.yaml"))
    page.page.get_by_text("Coverage and lanes").click()
    page.press("Cover the floor")
    page.shows("#preview", "that the tool can reach")
    page.press("Make lanes")
    page.shows("#preview", "0 faults")
    page.type("Length (m)", "0.7")
    page.shows("#preview", "Select a zone")


def test_the_server_answers_only_its_own_page(serve):
    address = urlsplit(serve("samples/site.yaml"))

    def status(method, path, **headers):
        connection = http.client.HTTPConnection(address.netloc)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        return connection.getresponse().status

    assert address.hostname == "127.0.0.1" and status("POST", "/start", X_Token=address.fragment) == 200
    assert status("POST", "/start") == status("POST", "/start", X_Token="0" * 32) == 403
    assert status("POST", "/start", X_Token=address.fragment, Host="other.example") == 403
    assert status("GET", "/../site.yaml") == status("GET", "/package.json") == 404


def test_another_file_is_not_taken_for_the_site_of_a_map(cli):
    refusal = cli.error("edit", "samples/yard.yaml", "--output", "samples/site.yaml", "--no-browser")
    assert "is no site of this map" in refusal
