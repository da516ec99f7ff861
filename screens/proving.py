"""The keys that try the product itself: the Verifier, and a draft's preview."""

from functools import partial

from alf_tui.store import matrix, previews
from screens.actions import action
from screens.triage import Triage, a_row, has

TRY = "Trying the product"


def _no_preview(view: Triage) -> str | None:
    row = view.row
    return a_row(view) or (previews.why_not(row) if row and not previews.is_preview(row) else None)


class Proving(Triage):
    def label(self, name: str) -> str:
        if name == "preview" and self.row and previews.of(self.client.board, self.row):
            return "stop the preview"
        return super().label(name)

    @action("Y", "verify", "Merge its target's drafts, and use them", a_row, TRY)
    def do_verify(self) -> None:
        client = self.client
        client.host.background(
            partial(client.host.factory.verify, self.chosen.key),
            lambda key: client.promise(f"The Verifier is on its way, as {key}."),
        )

    @action(
        "M", "read the matrix", "Each journey in each flag state", has(matrix.ARTEFACT, "has no matrix"), TRY
    )
    def do_matrix(self) -> None:
        self.client.host.go("matrix", self.chosen.key)

    @action("O", "preview", "Start its preview, or stop it", _no_preview, TRY)
    def do_preview(self) -> None:
        client, row = self.client, self.chosen
        if shown := previews.of(client.board, row):
            client.command(shown, "cancel", "The preview is stopping.")
        else:
            client.host.background(client.host.factory.find_preview, lambda _: client.preview(row))
