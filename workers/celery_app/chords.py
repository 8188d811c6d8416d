"""A Celery backend that only counts chords. Outputs are in the ledger, and nobody waits for a result."""

from typing import Any

from celery import signature
from celery.backends.base import BaseBackend


class Chords(BaseBackend):  # type: ignore[misc]
    def store_result(self, *args: Any, **kwargs: Any) -> None:
        pass

    # A chord's size travels with its callback, so nothing is stored before its first member returns.
    ensure_chords_allowed = apply_chord = set_chord_size = store_result
    on_task_call = add_pending_result = remove_pending_result = store_result

    def on_chord_part_return(self, request: Any, *args: Any, **kwargs: Any) -> None:
        callback = signature(request.chord, app=self.app)
        # An earlier release's message may lack it. The reconciler then sends the run again.
        size = callback.options.get("chord_size")
        if size and self.app.post.completes(request.group, request.group_index, size):
            callback.apply_async(parent_id=request.id, root_id=request.root_id)
