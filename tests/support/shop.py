"""The sample web app, with two drafts that are each right alone, and together fail with a flag off."""

import json
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import psutil

from alf_tui.store import history, jobs, matrix, previews
from tests.support.factory import PYTHON, Factory, eventually
from tests.support.machine import ROOT

KEY = "work/verify"
SPEC = "# Coupons\n\n## Journeys\n\n1. See an order's total\n2. Print a receipt\n"
# With the flag off there is no discount, and it says so with None.
COUPONS = """import os

def amend(order):
    order["discount"] = 10 if os.environ.get("COUPONS") else None
    order["total"] -= order["discount"] or 0
"""
# It allows for an order with no discount, but not for None.
RECEIPT = (
    """PAGES = {"/receipt": lambda order: f"Paid {order['total']}, saved {order.get('discount', 0):d}"}\n"""
)
MENDED = RECEIPT.replace("order.get('discount', 0)", "order.get('discount') or 0")


class Shop(Factory):
    def __init__(self, folder, receipt=RECEIPT):
        super().__init__(folder, {"app.py": (ROOT / "tests/fixtures/shop/app.py").read_text()})
        self.mark = f"shop-of-{folder}"  # tells this test's servers from any other process
        self.start = f"{PYTHON} -I -S app.py {self.mark}"
        program = [PYTHON, "-I", "-S", str(Path(__file__).with_name("verifier.py")), str(self.stage)]
        walker = {"cli": "command", "vendor": "globex", "command": program}
        pages = "import app; app.page('/order'), app.page('/receipt')"
        self.configure(
            checks={"pages": f'{PYTHON} -B -S -c "{pages}"'},
            agents={**self.config["agents"], "walker": walker},
            verify={"start": self.start, "flags": ["COUPONS"]},
            preview={"start": self.start},
        )
        self.role("verifier", agents=["walker"])
        self.write({".scratch/work/spec.md": SPEC})
        self.ticket(1, title="Coupons")
        self.ticket(2, title="Receipts")
        self.script("developer", 1, {"write": {"features/coupons.py": COUPONS}})
        self.script("developer", 2, {"write": {"features/receipt.py": receipt}})

    def habits(self, **habits):
        (self.stage / "verifier.json").write_text(json.dumps(habits))

    @contextmanager
    def line(self):
        with self.running("--watch") as engine:
            eventually(lambda: self.board().running)
            yield engine

    def preview(self, ticket):
        return self.alf("preview", ticket).stdout.strip()

    def preview_ends(self):
        """How each has ended, oldest first."""
        keys = reversed(history.titles(self.store, previews.NAME, 10))
        return [each.text for key in keys for each in history.latest(self.store, key, "end", 1)]

    def marks(self):
        """By flag state, each journey's result."""
        shown = matrix.read(self.store, KEY)
        return {
            name: [cell.result for cell in shown.cells if cell.state == state]
            for state, name in enumerate(shown.states)
        }

    def servers(self):
        """The processes of this shop that are alive, with their sandboxes and shells."""
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if self.mark in " ".join(each.info["cmdline"] or ())]

    def is_quiet(self):
        return not self.servers() and not jobs.unended(self.store)


def get(address, path):
    connection = HTTPConnection(address.strip().removeprefix("http://"), timeout=60)
    connection.request("GET", path)
    answer = connection.getresponse()
    return answer.status, answer.read().decode()
