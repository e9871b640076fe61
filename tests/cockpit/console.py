"""The Cockpit as a person uses it: by what is written on the page."""

import json

from playwright.sync_api import expect

from tests.support.paths import node_tool


class Console:
    def __init__(self, page):
        self.page = page
        # Uncaught errors, and whatever the Content-Security-Policy had to stop.
        self.faults = []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note)

    def _note(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def open(self, url, token=None, at=""):
        self.page.goto(f"{url}/cockpit#/{'sign-in' if token else at}")
        if token:
            self.sign_in(token)
            if at:
                self.go(at)
        return self

    def sign_in(self, token):
        entry = self.page.locator(":is(.sign-in, [data-sign-in]) input")
        entry.fill(token)
        self.press("Sign in")
        expect(entry).to_have_count(0)

    def go(self, at):
        self.page.evaluate(
            """(hash) => new Promise((arrived) => {
                if (location.hash === hash) return arrived();
                addEventListener("hashchange", () => arrived(), { once: true });
                location.hash = hash;
            })""",
            f"#/{at}",
        )
        self.settle()

    def settle(self):
        expect(self.page.locator("main > :not(.skeleton)").first).to_be_attached()
        expect(self.page.locator(".skeleton, [aria-busy=true]")).to_have_count(0)

    @property
    def front(self):
        """The topmost dialog, or else the page."""
        return self.page.locator("main, dialog").last

    @property
    def answer(self):
        return self.front.locator(".outcome")

    @property
    def rows(self):
        return self.answer.locator("tr.summary")

    def section(self, key):
        return self.answer.locator(f"[data-section='{key}']").first

    def field(self, *keys):
        return self.front.locator(" ".join(f"[data-field='{key}']" for key in keys)).first

    def control(self, *keys):
        return self.field(*keys).locator("input, select, textarea").first

    def fill(self, **values):
        for key, value in values.items():
            self.control(key).fill(value)

    def press(self, name, within=None):
        (within or self.front).get_by_role("button", name=name, exact=True).click()

    def submit(self):
        self.front.locator("[type=submit]").click()
        self.settle()

    def choose(self, entry):
        """From the menu that is open."""
        self.page.locator(".menu:popover-open").get_by_text(entry, exact=True).click()

    def act(self, row, entry):
        self.press(f"Actions for {row}")
        self.choose(entry)

    def entries(self, row):
        self.press(f"Actions for {row}")
        captions = self.page.locator(".menu:popover-open > *").all_text_contents()
        self.page.keyboard.press("Escape")
        return captions

    def escape(self):
        self.page.keyboard.press("Escape")
        expect(self.page.locator("dialog")).to_have_count(0)
        self.settle()

    def json(self):
        self.press("JSON", self.answer)
        return json.loads(self.answer.locator("pre:visible").text_content())

    def snippet(self, language):
        self.press("Copy as code")
        self.press(language)
        code = self.front.locator("pre").text_content()
        self.press("Close")
        return code

    def violations(self):
        """Whatever axe-core finds."""
        self.settle()
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(node_tool("axe-core/axe.min.js").read_text())
        found = self.page.evaluate("axe.run({ resultTypes: ['violations'] }).then((all) => all.violations)")
        return [
            (each["id"], [(node["html"], node["failureSummary"]) for node in each["nodes"][:3]])
            for each in found
        ]
